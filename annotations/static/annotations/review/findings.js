// Draw what the server's rules said, beside the fields that it is about.
import { byId, capital, element, fill } from "./dom.js";
import * as form from "./form.js";
import { drawClass } from "./money.js";

const MISSING = new Set(["required", "quote_required", "evidence_required"]);
const NEEDS = { evidence_required: "a quote or a note", quote_required: "a quote" };
const NOTE_TITLES = {
  correction: "Failed its audit.",
  missed: "Probably missed.",
  kept: "Its writer kept it.",
  differs: "The reviews differ.",
  added: "New since this record was reviewed.",
  outdated: "The scheme changed, and this label no longer fits it.",
  inherited: "Imported as reviewed. Any change but to its boxes needs evidence.",
};

function withField(finding) {
  const [name, key = ""] = finding.field.replace(/^labels\./, "").split(".");
  return { ...finding, name, key: key === "country" ? "value" : key };
}

const fieldsOf = ({ name, key }) => [...byId("form").querySelectorAll(`[name="${name}.${key}"]`)];

// `strict` is set once a submit was refused. Until then, what is merely unfinished is a to-do.
export function draw(task, feedback, strict) {
  const findings = feedback.findings.map(withField);
  for (const field of byId("form").querySelectorAll("[aria-invalid]")) field.ariaInvalid = null;
  for (const card of form.cards) {
    const name = card.dataset.part;
    const own = findings.filter((each) => each.name === name);
    const isBeingFilled = !strict && (form.isEdited(name) || !task.proposal || name === "utility");
    const todo = own.filter((each) => isBeingFilled && MISSING.has(each.code));
    const faults = own.filter((each) => !todo.includes(each));
    const notes = task.notes.filter((note) => note.attribute === name);
    fill(card.querySelector(".findings"), [...notes.map(noteLine), ...faults.map(faultLine), ...todoLines(todo)]);
    card.querySelector(".confirm").hidden = !own.some((each) => each.severity === "warning");
    card.dataset.verdict = worst(faults, notes);
    for (const fault of faults.filter((each) => each.severity === "error")) {
      for (const field of fieldsOf(fault)) (field.closest(".choices-bar") ?? field).ariaInvalid = "true";
    }
    const [reading, label] = [feedback.readings[name], feedback.labels[name]];
    if (card.dataset.kind === "place") drawCountries(name, reading.countries, label);
    if (card.dataset.kind === "number") card.querySelector(".reading").textContent = capital(reading.band);
    if (card.dataset.kind === "money") drawClass(card, reading.income_classes, label, form.part(name).value);
  }
}

// Go to the first thing that stops a submit.
export function focusFirst(feedback) {
  const first = feedback.findings.map(withField).find((each) => each.blocks);
  if (!first) return;
  // Only a blank is typed into at once. Anything else is a decision, so the keys stay live.
  const blank = MISSING.has(first.code) && fieldsOf(first).find((each) => each.offsetParent);
  (blank && blank.type !== "radio" ? blank : form.card(first.name))?.focus();
}

function worst(faults, notes) {
  if (faults.some((each) => each.severity === "error")) return "error";
  const isInDoubt = notes.some((note) => ["correction", "missed", "differs"].includes(note.kind));
  return isInDoubt || faults.some((each) => each.blocks) ? "warning" : "";
}

const line = (className, ...content) => element("li", { className }, element("span", {}, ...content));

function faultLine({ severity, confirmed, message }) {
  const label = element("span", { className: "visually-hidden" }, `${capital(severity)}: `);
  return line(severity === "notice" ? "remark" : confirmed ? "confirmed" : severity, label, message);
}

function noteLine({ kind, text }) {
  const title = element("strong", {}, NOTE_TITLES[kind]);
  return line(["correction", "missed", "outdated"].includes(kind) ? "warning" : "todo", title, ` ${text}`);
}

function todoLines(todo) {
  const needs = todo.map((each) => NEEDS[each.code] ?? each.key);
  return needs.length ? [line("todo", `Still needs: ${needs.join(", ")}.`)] : [];
}

// A place's country, or buttons for those that it could be in.
function drawCountries(attribute, countries, { country }) {
  const card = form.card(attribute);
  const button = ([code, name]) => {
    const onclick = () => {
      form.set(attribute, "country", code);
      card.focus();
    };
    return element("button", { type: "button", title: `It is in ${name}`, onclick }, `${name}?`);
  };
  const shown = country ? [new Text(countries[country])] : Object.entries(countries).slice(0, 3).map(button);
  fill(card.querySelector(".reading"), shown);
}
