// After a practice record: the answer beside the settled one. And how far someone has come.
import { byId, element } from "./dom.js";

const phrase = ({ text, detail }) => element("td", {}, text, element("div", { className: "help" }, detail));

function row({ title, given_words: given, settled_words: settled, right }) {
  const badge = element("span", { className: `badge ${right ? "good" : "bad"}` }, right ? "right" : "wrong");
  const cells = [phrase(given), phrase(settled), element("td", {}, badge)];
  return element("tr", {}, element("th", { scope: "row" }, title), ...cells);
}

export function showTerms(words = "") {
  byId("practice-terms").textContent = byId("own-terms").textContent = words;
}

// Resolves once it has been read.
export function teach({ labels, explanation, progress }) {
  const dialog = byId("lesson");
  const wrong = labels.filter(({ right }) => !right).length;
  byId("lesson-title").textContent = wrong ? `${wrong} of ${labels.length} to look at again` : "All right";
  dialog.querySelector("tbody").replaceChildren(...labels.map(row));
  byId("lesson-explanation").textContent = explanation;
  byId("lesson-progress").textContent = progress;
  dialog.showModal();
  return new Promise((read) => dialog.addEventListener("close", read, { once: true }));
}
