// Everything around the form: the image, the record's heading, the counts and the empty queue.
import { Viewer, preload } from "../../pairveil/viewer.js";
import { byId, count, element, screen } from "./dom.js";

const KINDS = { correction: "Correction", amendment: "Amending", flag: "Flagged" };
const NOTES = {
  failure: "No proposal:",
  flag: "Flagged:",
  answer: "From an admin:",
  excluded: "Excluded, and saving brings it back. The reason was:",
};

const viewer = new Viewer(byId("viewer"));
const forScreen = (image) => `${image}?size=screen`;

export const fetchAhead = (image) => preload(forScreen(image));

export function showRecord({ record, kind, notes, vote, proposal }) {
  screen.dataset.view = "record";
  byId("record-id").textContent = record.source_id;
  byId("record-source").textContent = record.source;
  byId("kind").textContent = KINDS[kind] ?? (proposal ? "Proposal" : "Blank form");
  byId("kind").className = `badge ${kind === "first" ? (proposal ? "accent" : "") : "warn"}`;
  byId("skip-label").textContent = kind === "amendment" || kind === "flag" ? "Cancel" : "Skip";
  const note = ({ kind, text }) => element("p", {}, element("strong", {}, NOTES[kind]), ` ${text}`);
  byId("notes").replaceChildren(...notes.filter((each) => !each.attribute).map(note));
  byId("form").scrollTop = 0;
  showVote(vote);
  const { image, width, height, high_risk: blurred } = record;
  return viewer.show({ src: forScreen(image), full: image, width, height, blurred });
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
