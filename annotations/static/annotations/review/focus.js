// Which attribute the keys and the next selection of text apply to.
import { byId } from "./dom.js";
import * as form from "./form.js";
import { say } from "./notices.js";
import * as text from "./text.js";

let active = null;
// Choosing an attribute offers it the next selection. One that comes unasked waits for a letter,
// so that it never replaces a quote by accident.
let wantsQuote = false;

export const CHOOSE_FIRST = "Choose an attribute first, by the letter beside its name.";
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

// The attribute `by` places on. It needs no letter, as a large scheme runs out of them.
export function step(by) {
  const all = form.attributes.map((card) => card.dataset.part);
  const at = all.indexOf(active);
  choose(all.at(at < 0 ? Math.min(by, 0) : (at + by) % all.length));
}

export function rate(key, step) {
  form.set(active, key, step);
  wantsQuote = false;
}

export function enter(key) {
  const name = active ?? "utility";
  if (form.part(name).state === "empty") form.set(name, "state", "concrete");
  const selector = key === "value" ? ".answer :is(input, select)" : `input[name="${name}.${key}"]`;
  const field = form.card(name).querySelector(selector);
  field?.focus();
  field?.select?.();
  return field;
}

// For a choice that has no field to type in.
export function nextClass() {
  const all = [...form.card(active).querySelectorAll('[type=radio][name$=".value"]')];
  all[(all.findIndex((each) => each.checked) + 1) % all.length]?.click();
}

export function quoteSentence(by) {
  const sentence = text.sentenceAfter(form.part(active).quote, by);
  if (sentence) quote(sentence);
}

function quote(words) {
  getSelection().removeAllRanges();
  form.set(active, "quote", words);
  wantsQuote = false;
  say(`Quoted for ${form.title(active)}. Z undoes it.`);
}

export function mark(name) {
  active = name;
  form.card(name)?.classList.remove("settled");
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
