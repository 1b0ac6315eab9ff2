// The keyboard. In a text field only Ctrl+Enter and Escape do anything but type.
import { isTyping } from "../../pairveil/viewer.js";
import * as boxes from "./boxes.js";
import { byId, screen } from "./dom.js";
import * as flow from "./flow.js";
import * as focus from "./focus.js";
import * as form from "./form.js";
import { say } from "./notices.js";

const FIELDS = { v: "value", enter: "value", q: "quote", n: "note", r: "confirm" };
const SENTENCES = { "]": 1, "[": -1 };
const STEPS = { ".": 1, ",": -1 };
const BOXES = { o: boxes.add, "shift+o": boxes.goToNext };

// Buttons and choices name their own keys, so a hint on the screen is never out of date.
const keyed = (root, key) => root.querySelector(`[data-key="${CSS.escape(key)}" i]`);

function nameOf(event) {
  const digit = event.code.match(/^(?:Digit|Numpad)([1-5])$/)?.[1];
  const key = event.key.toLowerCase();
  // Some layouts put the zoom's plus on the key of the digit 1.
  if (digit && key !== "+") return event.shiftKey ? `shift+${digit}` : digit;
  return event.shiftKey && /^[a-z]$/.test(key) ? `shift+${key}` : key;
}

// Shortcuts click their buttons, which is where once.js catches a double tap.
function onChord(dialog) {
  // The second half of a double tap would close it unread.
  if (dialog?.id === "lesson") return;
  const question = dialog?.querySelector("form[data-sends]");
  if (question) return question.querySelector("button.primary").click();
  dialog?.close();
  if (flow.hasRecord() && !flow.isBusy()) byId("submit").click();
}

// Each of these returns whether the key was its own.
function inDialog(dialog, key) {
  const target = keyed(dialog, key);
  target?.focus();
  target?.click();
  return target;
}

function onPage(key) {
  const button = screen.querySelector(`button[data-key="${CSS.escape(key)}" i]`);
  if (button?.offsetParent) button.click();
  return button;
}

function onForm(key) {
  const card = form.cards.find((each) => each.dataset.key.toLowerCase() === key);
  // A class's key works without naming its attribute first.
  const option = byId("form").querySelector(`[name$=".value"][data-key="${CSS.escape(key)}" i]`);
  const chosen = card ?? option?.closest("[data-part]");
  if (chosen) focus.choose(chosen.dataset.part);
  if (card?.dataset.part === "utility") focus.enter("question");
  if (!card) option?.click();
  if (key in STEPS) focus.step(STEPS[key]);
  if (key === "z") say(form.undo() ? "Undone." : "There is nothing to undo.");
  if (key === "shift+z") form.reset();
  return chosen || key in STEPS || key === "z" || key === "shift+z";
}

function onAttribute(key) {
  const name = focus.attribute();
  const rating = key.match(/^(shift\+)?([1-5])$/);
  if (!rating && !(key in { ...FIELDS, ...SENTENCES, ...BOXES }) && !keyed(byId("form"), key)) return false;
  if (key === "r") focus.enter("confirm");
  else if (!name) say(focus.CHOOSE_FIRST);
  else if (rating) focus.rate(rating[1] ? "hardness" : "certainty", Number(rating[2]));
  else if (key === "v") focus.enter("value") ?? focus.nextClass();
  else if (key in BOXES) BOXES[key](name);
  else if (key in FIELDS) focus.enter(FIELDS[key]);
  else if (key in SENTENCES) focus.quoteSentence(SENTENCES[key]);
  else keyed(form.card(name), key)?.click();
  return true;
}

function handle(event, dialog) {
  const key = nameOf(event);
  if (isTyping(event.target)) {
    const card = event.target.closest("[data-part]");
    const leaves = card && (key === "escape" || key === "enter");
    if (leaves) card.focus();
    return leaves;
  }
  if (dialog) return inDialog(dialog, key);
  if (key === "escape") return focus.clear();
  if (key === "enter" && event.target.matches("a, button, summary")) return false;
  if (flow.isBusy() || event.repeat) return false;
  return onPage(key) || (flow.hasRecord() && (onForm(key) || onAttribute(key)));
}

export function listen() {
  document.addEventListener("keydown", (event) => {
    // Autofill sends events with no key, and an input method needs its own Enter.
    if (!event.key || event.isComposing) return;
    const dialog = document.querySelector("dialog[open]");
    // AltGr and Option type the brackets on many layouts.
    const isChord = event.altKey ? !(event.key in SENTENCES) : event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      if (!event.repeat) onChord(dialog);
    } else if (!isChord && handle(event, dialog)) event.preventDefault();
  });
}
