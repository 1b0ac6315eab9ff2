// The review body under edit, and the fields that show it. A field is named "part.key".
import { byId, capital } from "./dom.js";
import { FIGURES, takeFigures } from "./money.js";

const RATINGS = ["hardness", "certainty"];

const root = byId("form");
let start, body, hasAuthor;
let undos = [];
let lastTyped = null;
// The attributes whose new quote may hold figures, until the server has read it.
let awaitsFigures = new Set();

// Fires "edit" after each change to the body.
export const events = new EventTarget();
export const card = (part) => root.querySelector(`[data-part="${part}"]`);
export const cards = [...root.querySelectorAll("[data-part]")];
export const attributes = cards.filter((each) => each.dataset.part !== "utility");
export const title = (name) => card(name).ariaLabel;
const choices = (field) => [...root.querySelectorAll(`[type=radio][name="${field}"]`)].map((each) => each.value);
export const current = () => body;
export const part = (name, from = body) => (name === "utility" ? from.utility : from.labels[name]);

export function isEdited(name, ignored = null) {
  const [now, then] = [part(name), part(name, start)];
  if (now.state === "empty" && then.state === "empty") return false;
  const differs = (key) => key !== ignored && JSON.stringify(now[key]) !== JSON.stringify(then[key]);
  return Object.keys({ ...now, ...then }).some(differs);
}

export const edited = () => cards.map((each) => each.dataset.part).filter((name) => isEdited(name));
export const hasEdits = () => edited().length > 0;

export function load(task, draft) {
  start = task.form;
  body = structuredClone(draft ?? start);
  hasAuthor = task.record.has_author;
  [undos, lastTyped, awaitsFigures] = [[], null, new Set()];
  root.classList.toggle("no-author", !hasAuthor);
  for (const each of cards) fold(each, task.unassessed);
  draw();
}

// A record that is back for new attributes shows the rest as settled.
function fold(each, unassessed) {
  const name = each.dataset.part;
  const { question, state, value } = part(name);
  const answer = state === "concrete" ? String(value) : state;
  each.classList.toggle("settled", unassessed.length > 0 && !unassessed.includes(name));
  each.querySelector(".summary").textContent = answer ? capital(answer) : question;
}

// `field` is the one being typed in: its text is left alone, and a run of keys is one undo.
export function set(name, key, value, field = null) {
  if (!field || field !== lastTyped) undos.push(structuredClone(body));
  lastTyped = field;
  const target = part(name);
  if (value === "") delete target[key];
  else target[key] = value;
  if (name !== "utility") adjust(name, target, key);
  else if (key === "question") delete target.confirm;
  changed(field);
}

// What one edit means for the rest of its label.
function adjust(name, label, key) {
  if (key !== "state" && label.state === "empty") label.state = "concrete";
  if (key === "subject" && label.subject === "unclear") label.state = "uncertain";
  if (key === "state" && label.state === "concrete" && label.subject === "unclear") {
    delete label.subject;
  }
  // A reason was given for the words and figures as they were then.
  const isClaim = ["quote", "value", ...FIGURES].includes(key);
  if (isClaim) delete label.confirm;
  if (key === "value") delete label.country;
  if (card(name).dataset.kind === "money") {
    if (FIGURES.includes(key)) delete label.value;
    if (key === "quote") awaitsFigures.add(name);
    else if (isClaim) awaitsFigures.delete(name);
  }
  if (label.state === "concrete" && !label.subject) Object.assign(label, obviousSubject(name, key));
}

function obviousSubject(name, key) {
  const all = choices(`${name}.subject`).filter((each) => each !== "unclear");
  const possible = hasAuthor || all.length === 1 ? all : all.filter((each) => each !== "author");
  if (possible.length === 1) return { subject: possible[0] };
  return key === "quote" && possible.includes("author") ? { subject: "author" } : {};
}

// Whether figures that the server read in a new quote have changed the body.
export function fillFigures(readings) {
  const read = [...awaitsFigures].filter((name) => Object.keys(readings[name].income_in_quote).length);
  for (const name of read) {
    takeFigures(part(name), readings[name].income_in_quote);
    awaitsFigures.delete(name);
  }
  if (read.length) changed(lastTyped);
  return read.length > 0;
}

export function undo() {
  if (!undos.length) return false;
  [body, lastTyped, awaitsFigures] = [undos.pop(), null, new Set()];
  changed();
  return true;
}

export function reset() {
  undos.push(body);
  [body, lastTyped, awaitsFigures] = [structuredClone(start), null, new Set()];
  changed();
}

function changed(field = null) {
  draw(field);
  events.dispatchEvent(new Event("edit"));
}

function draw(except = null) {
  for (const field of root.querySelectorAll("[name]")) {
    const [name, key] = field.name.split(".");
    const value = part(name)[key] ?? "";
    if (field.type === "radio") field.checked = field.value === String(value);
    else if (field !== except) field.value = asText(field, value);
  }
  for (const each of cards) {
    each.dataset.state = part(each.dataset.part).state ?? "";
    each.classList.toggle("edited", isEdited(each.dataset.part));
  }
}

function asText(field, value) {
  if (field.type === "text" && choices(field.name).includes(value)) return "";
  return Array.isArray(value) ? value.join("; ") : value;
}

function fromText(key, text) {
  if (key === "answers") return text.split(";").map((each) => each.trim()).filter(Boolean);
  const takesNumber = RATINGS.includes(key) || key.startsWith("amount");
  return takesNumber && /^\d{1,13}(\.\d{1,2})?$/.test(text) ? Number(text) : text;
}

root.addEventListener("input", ({ target }) => {
  const [name, key] = target.name.split(".");
  set(name, key, fromText(key, target.value), target.type === "radio" ? null : target);
});

// Nobody should accept labels that lie out of sight without knowing of them.
const sight = new IntersectionObserver(
  (entries) => {
    for (const { target, intersectionRatio, boundingClientRect: at, rootBounds } of entries) {
      target.classList.toggle("below", intersectionRatio < 0.6 && at.bottom > rootBounds.bottom);
    }
  },
  { root, threshold: [0, 0.6] },
);
for (const each of attributes) sight.observe(each);
byId("below").addEventListener("click", () => root.scrollBy(0, root.clientHeight * 0.8));

// Enter in a field must never send the record.
root.addEventListener("submit", (event) => event.preventDefault());
