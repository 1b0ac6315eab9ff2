// Which attribute the keys and the next selection of text apply to.
import { byId } from "./dom.js";
import * as form from "./form.js";
import { say } from "./notices.js";
import * as text from "./text.js";

let active = null;
// Choosing an attribute offers it the next selection. One that comes unasked waits for a letter,
// so that it never replaces a quote by accident.
let wantsQuote = false;

export const attribute = () => (active === "utility" ? null : active);

export function clear() {
  document.activeElement.blur();
  getSelection().removeAllRanges();
  mark(null);
}

export function choose(name) {
  const words = text.selected();
  form.card(name).focus();
  mark(name);
  if (words) quote(words);
}

export function rate(key, step) {
  form.set(active, key, step);
  wantsQuote = false;
}

export function enter(key) {
  const name = active ?? "utility";
  if (form.part(name).state === "empty") form.set(name, "state", "concrete");
  const selector = key === "value" ? ".answer input" : `input[name="${name}.${key}"]`;
  const field = form.card(name).querySelector(selector);
  field?.focus();
  field?.select();
}

export function quoteSentence(by) {
  const sentence = text.sentenceAfter(form.part(active).quote, by);
  if (sentence) quote(sentence);
}

function quote(words) {
  getSelection().removeAllRanges();
  form.set(active, "quote", words);
  wantsQuote = false;
  say(`Quoted for ${active}. Z undoes it.`);
}

function mark(name) {
  active = name;
  wantsQuote = Boolean(attribute());
  for (const card of form.cards) card.classList.toggle("active", card.dataset.part === name);
  text.reveal(attribute());
}

byId("form").addEventListener("focusin", ({ target }) => {
  const name = target.closest("[data-part]")?.dataset.part;
  if (name && (name !== active || target.name?.endsWith(".quote"))) mark(name);
});

document.addEventListener("selectionchange", () => {
  byId("quote-for").hidden = wantsQuote || !text.selected();
});

document.addEventListener("pointerup", () => {
  const words = text.selected();
  if (words && wantsQuote) quote(words);
});

// Pressing a button would otherwise clear the selection before the click arrives.
byId("quote-for").addEventListener("pointerdown", (event) => event.preventDefault());
byId("quote-for").addEventListener("click", ({ target }) => {
  const name = target.closest("button")?.value;
  if (name) choose(name);
});
