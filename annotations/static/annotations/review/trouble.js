// Explain a refused call, and say what happens to the reviewer's work.
import { screen } from "./dom.js";
import { warn } from "./notices.js";

function signIn() {
  const back = encodeURIComponent(location.pathname + location.search);
  location.assign(`${screen.dataset.signIn}?next=${back}`);
}

export function explain({ kind, message }, { retry, moveOn, hasUnsent, isKept }) {
  const ifUnsent = (words) => (hasUnsent ? words : "");
  const kept = ifUnsent(isKept ? "Your edits are kept in this tab." : "Your edits go if you leave.");
  const banners = {
    unreachable: ["The server cannot be reached.", `${kept} Trying again…`, ["Try now", retry]],
    signed_out: ["Your sign-in has expired.", kept, ["Sign in again", signIn]],
    rules_changed: ["The rules have changed.", message],
    stale: ["Nothing here can be saved.", `${message} ${ifUnsent("Your edits are not stored.")}`, moveOn],
    gone: ["This record is gone.", "It may have been erased.", moveOn],
  };
  warn(kind, ...(banners[kind] ?? ["That was refused.", message, moveOn]));
}
