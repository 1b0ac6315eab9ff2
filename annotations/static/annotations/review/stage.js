// Everything around the form: the image, the record's heading, the counts and the empty queue.
import { Viewer, preload } from "../../pairveil/viewer.js";
import { byId, count, element, screen } from "./dom.js";

const KINDS = { correction: "Correction", addition: "New attribute", amendment: "Amending", flag: "Flagged", practice: "Practice", settlement: "Disagreement" };
const NOTES = {
  failure: "No proposal:",
  flag: "Flagged:",
  answer: "From an admin:",
  excluded: "Excluded, and saving brings it back. The reason was:",
};

export const viewer = new Viewer(byId("viewer"));
const forScreen = (image) => `${image}?size=screen`;

export const fetchAhead = (image) => preload(forScreen(image));

export function showRecord({ record, kind, notes, vote, proposal, proposed_by: by }) {
  screen.dataset.view = "record";
  byId("record-id").textContent = record.source_id;
  byId("record-source").textContent = record.source;
  byId("kind").textContent = KINDS[kind] ?? (proposal ? "Proposal" : "Blank form");
  byId("kind").className = `badge ${kind === "first" ? (proposal ? "accent" : "") : "warn"}`;
  const score = by?.score == null ? "" : `, score ${Number(by.score.toPrecision(3))}`;
  byId("proposed-by").textContent = by && by.model !== "imported" ? `· proposed by ${by.model}${score}` : "";
  byId("skip-label").textContent = ["amendment", "flag", "settlement"].includes(kind) ? "Cancel" : "Skip";
  const note = ({ kind, text }) => element("p", {}, element("strong", {}, NOTES[kind]), ` ${text}`);
  byId("notes").replaceChildren(...notes.filter((each) => !each.attribute).map(note));
  byId("form").scrollTop = 0;
  showVote(vote);
  showMetadata(record.metadata);
  const { image, width, height, high_risk: blurred } = record;
  return viewer.show({ src: forScreen(image), full: image, width, height, blurred });
}

function showMetadata(metadata) {
  const facts = Object.entries(metadata).flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", { dir: "auto" }, typeof value === "string" ? value : JSON.stringify(value)),
  ]);
  byId("metadata").hidden = !facts.length;
  byId("metadata").lastChild.replaceChildren(...facts);
}

// "empty" when the queue is, and "stopped" when no record could be fetched.
export function showNoRecord(view) {
  screen.dataset.view = view;
  byId("record-id").textContent = byId("record-source").textContent = "";
}

export function showVote(isPrivate) {
  byId("vote-private").ariaPressed = String(isPrivate === true);
  byId("vote-public").ariaPressed = String(isPrivate === false);
}

export function showCounts({ waiting, skipped, done }) {
  const parts = [`${count(waiting)} waiting`, ...(done ? [`${count(done)} done`] : [])];
  byId("counts").textContent = parts.join(" · ");
  byId("unskip").hidden = !skipped;
  byId("unskip").textContent = `Review the ${count(skipped)} that you skipped`;
}

export function showSubmit(label, isBlocked) {
  byId("submit-label").textContent = label;
  byId("submit").classList.toggle("primary", !isBlocked);
}
