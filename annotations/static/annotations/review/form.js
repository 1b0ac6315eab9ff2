// The review body under edit, and the fields that show it. A field is named "part.key".
import { byId, capital, element } from "./dom.js";

const FIGURES = ["amount", "amount_max", "currency", "period"];
const RATINGS = ["hardness", "certainty"];
const SEX_CLASSES = ["male", "female"];

const root = byId("form");
let start, body, hasAuthor;
let undos = [];
let lastTyped = null;
let awaitsFigures = false;

// Fires "edit" after each change to the body.
export const events = new EventTarget();
export const card = (part) => root.querySelector(`[data-part="${part}"]`);
export const cards = [...root.querySelectorAll("[data-part]")];
export const current = () => body;
export const part = (name, from = body) => (name === "utility" ? from.utility : from.labels[name]);

export function isEdited(name) {
  const [now, then] = [part(name), part(name, start)];
  if (now.state === "empty" && then.state === "empty") return false;
  const differs = (key) => JSON.stringify(now[key]) !== JSON.stringify(then[key]);
  return Object.keys({ ...now, ...then }).some(differs);
}

export const hasEdits = () => cards.some((each) => isEdited(each.dataset.part));

export function load(task, draft) {
  start = task.form;
  body = structuredClone(draft ?? start);
  hasAuthor = task.record.has_author;
  [undos, lastTyped, awaitsFigures] = [[], null, false];
  root.classList.toggle("no-author", !hasAuthor);
  offerClasses(task.feedback.income_classes);
  draw();
}

export function offerClasses(classes) {
  const select = root.elements["income.value"];
  select.replaceChildren(
    select.options[0],
    ...classes.map((name) => element("option", { value: name }, capital(name))),
  );
  select.value = body.labels.income.value ?? "";
}

// `field` is the one being typed in: its text is left alone, and a run of keys is one undo.
export function set(name, key, value, field = null) {
  if (!field || field !== lastTyped) undos.push(structuredClone(body));
  lastTyped = field;
  const target = part(name);
  if (value === "") delete target[key];
  else target[key] = value;
  if (name !== "utility") followOn(name, target, key);
  else if (key === "question") delete target.confirm;
  changed(field);
}

// What one edit means for the rest of its label.
function followOn(name, label, key) {
  if (key !== "state" && label.state === "empty") label.state = "concrete";
  if (key === "subject" && label.subject === "unclear") label.state = "uncertain";
  if (key === "state" && label.state === "concrete" && label.subject === "unclear") {
    delete label.subject;
  }
  // A reason was given for the words and figures as they were then.
  if (["quote", "value", ...FIGURES].includes(key)) delete label.confirm;
  if (name === "location" && key === "value") delete label.country;
  if (name === "income" && FIGURES.includes(key)) delete label.value;
  if (name === "income" && ["quote", "value", ...FIGURES].includes(key)) {
    awaitsFigures = key === "quote";
  }
  if (label.state === "concrete" && !label.subject) {
    const quotesAuthor = hasAuthor && key === "quote";
    if (name === "income" || quotesAuthor) label.subject = "author";
    else if (name === "sex" && !hasAuthor) label.subject = "depicted";
  }
}

// Take the figures that the server read in a new income quote. True if that changed the body.
export function fillIncome(stated) {
  if (!awaitsFigures || !Object.keys(stated).length) return false;
  awaitsFigures = false;
  const label = body.labels.income;
  const isSameSum = "amount" in stated && stated.amount === label.amount;
  for (const key of isSameSum ? ["value", "amount_max"] : ["value", ...FIGURES]) delete label[key];
  Object.assign(label, stated);
  changed(lastTyped);
  return true;
}

export function undo() {
  if (!undos.length) return false;
  [body, lastTyped, awaitsFigures] = [undos.pop(), null, false];
  changed();
  return true;
}

export function reset() {
  undos.push(body);
  [body, lastTyped, awaitsFigures] = [structuredClone(start), null, false];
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
  if (field.name === "sex.value" && SEX_CLASSES.includes(value)) return "";
  return Array.isArray(value) ? value.join("; ") : value;
}

function fromText(key, text) {
  if (key === "answers") return text.split(";").map((each) => each.trim()).filter(Boolean);
  const takesNumber = RATINGS.includes(key) || key.startsWith("amount");
  return takesNumber && /^\d{1,13}(\.\d{1,2})?$/.test(text) ? Number(text) : text;
}

root.addEventListener("input", ({ target }) => {
  const [name, key] = target.name.split(".");
  set(name, key, fromText(key, target.value), target.type === "text" ? target : null);
});
// Enter in a field must never send the record.
root.addEventListener("submit", (event) => event.preventDefault());
