// The auditor's screen. The server renders each item; this sends verdicts and swaps items in.
import { request } from "../annotations/review/server.js";
import { Viewer, pictureOf, preload } from "../pairveil/viewer.js";

const part = (id) => document.getElementById(id);
const [form, comment, back, error] = ["judge", "comment", "back", "error"].map(part);
const viewer = new Viewer(part("image"));
const TIMEOUT_MS = 20_000;

let current = null; // the item that the person holds
let previous = null; // the last one judged, with its comment, while its verdict can be changed
let revising = false;
let busy = false;

const shown = () => (revising ? previous.item : current);

function draft() {
  return JSON.parse(localStorage.getItem(form.dataset.draft) ?? "{}");
}

async function show() {
  const item = shown();
  const { seat, upcoming } = item.dataset;
  part("item").replaceChildren(item);
  part("controls").hidden = !seat;
  part("skip").hidden = !seat || revising;
  back.hidden = !previous;
  back.lastElementChild.textContent = revising ? "Keep it" : "Change my last verdict";
  comment.value = revising ? previous.comment : (draft()[seat] ?? "");
  if (!seat) return;
  for (const button of form.querySelectorAll(".verdict-buttons button")) button.lastElementChild.textContent = item.dataset[button.value];
  item.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  if (upcoming) preload(upcoming);
  await viewer.show(pictureOf(item));
}

function complain(text, signedOut = false) {
  error.hidden = !text;
  error.firstElementChild.textContent = text ?? "";
  error.lastElementChild.hidden = !signedOut;
}

// The next item, or null if the server did not take what was sent.
async function send(fields) {
  const retry = current ? "then give your verdict again." : "then reload this page.";
  try {
    const options = { method: "POST", body: new URLSearchParams(fields), redirect: "manual" };
    const reply = await request(form.action, options, TIMEOUT_MS);
    const text = await reply.text();
    if (reply.ok) return new DOMParser().parseFromString(text, "text/html").body.firstElementChild;
    if (reply.status === 400) complain(`Not saved. ${text}`);
    else if (reply.status === 404) complain("Not saved. You no longer have access to this audit.");
    else if (reply.status >= 500) complain(`This may not be saved. The server failed. Wait a moment, ${retry}`);
    else complain(`Not saved. Sign in again in a new tab, ${retry}`, true);
  } catch {
    complain(`This may not be saved. The server is out of reach. Check your connection, ${retry}`);
  }
  return null;
}

async function step(verdict) {
  if (busy) return;
  busy = true;
  form.setAttribute("aria-busy", "true");
  part("status").textContent = "";
  const judged = { item: shown(), comment: comment.value };
  const seat = judged.item?.dataset.seat;
  try {
    const next = await send(seat ? { seat, verdict, comment: comment.value, revise: revising } : {});
    if (!next) return;
    const { refusal, canRevise } = next.dataset;
    complain(refusal && `Not saved. ${refusal}`);
    if (seat && !refusal && verdict !== "skip") part("status").textContent = "Saved";
    if (seat && !revising) localStorage.removeItem(form.dataset.draft);
    [current, previous, revising] = [next, canRevise === undefined ? null : judged, false];
    // Keys count again only once the image is up, so that nobody judges what they have not seen.
    await show();
  } finally {
    busy = false;
    form.removeAttribute("aria-busy");
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  step(event.submitter.value);
});

back.addEventListener("click", () => {
  if (busy) return;
  revising = !revising;
  part("status").textContent = revising ? "Give your last item a new verdict" : "";
  show();
});

comment.addEventListener("input", () => {
  if (revising) return;
  const saved = JSON.stringify({ [current.dataset.seat]: comment.value });
  localStorage.setItem(form.dataset.draft, saved);
});

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]")) return;
  if (event.target === comment) {
    if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey)) {
      event.preventDefault();
      comment.blur();
    }
    return;
  }
  // Some layouts need Shift for digits, so the key's place counts too.
  const key = event.code.match(/^Digit([123])$/)?.[1] ?? event.key.toLowerCase();
  if (key === "c" && !part("controls").hidden) {
    event.preventDefault();
    comment.focus();
  }
  const button = [...form.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (button && !button.closest("[hidden]")) button.click();
});

step();
