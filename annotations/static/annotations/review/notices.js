// The status line, and the banner for what needs the reviewer's attention.
import { byId, element } from "./dom.js";

const banner = byId("banner");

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
}
