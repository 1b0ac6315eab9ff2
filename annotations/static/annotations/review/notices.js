// The status line, and the banner for what needs the reviewer's attention.
import { byId, element } from "./dom.js";

const banner = byId("banner");
let lost = [];

export function say(words, tone = "") {
  Object.assign(byId("status"), { textContent: words, className: tone });
}

// `action` is a button's [label, handler].
export function warn(kind, title, words, action) {
  const button = action && element("button", { type: "button", onclick: action[1] }, action[0]);
  const text = element("p", {}, element("strong", {}, title), ` ${words}`);
  if (banner.hidden || banner.firstChild?.textContent !== text.textContent) {
    banner.replaceChildren(text, button ?? "");
  }
  banner.dataset.kind = kind;
  banner.hidden = false;
}

export function focusAction() {
  banner.querySelector("button")?.focus();
}

// With kinds, only a banner of one of those goes.
export function dismiss(...kinds) {
  if (!kinds.length || kinds.includes(banner.dataset.kind)) banner.hidden = true;
  tellLost([]);
}

export const isWarning = () => !banner.hidden;

// Drafts that had to be removed. The word comes whenever the banner is free, until it is read.
export function tellLost(drafts) {
  lost.push(...drafts.map(({ name }) => name ?? "a record"));
  if (!lost.length || (isWarning() && banner.dataset.kind !== "lost")) return;
  const read = () => {
    lost = [];
    dismiss("lost");
  };
  const why = "The record was reviewed or erased meanwhile, or the draft was four days old.";
  warn("lost", `Your unsent edits to ${lost.join(", ")} are gone.`, why, ["OK", read]);
}
