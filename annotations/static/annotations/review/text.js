// The record's text: evidence is highlighted in it, and a selection becomes a quote.
import { byId, element } from "./dom.js";
import { card, title } from "./form.js";

const root = byId("text");
let passages = [];
let highlighted = "";

export function load(record) {
  const all = [
    { source: "caption", index: 0, text: record.caption },
    { source: "body", index: 0, text: record.body },
    ...record.comments.map((text, index) => ({ source: "comment", index, text })),
  ];
  passages = all.filter(({ text }) => text.trim());
  for (const passage of passages) {
    passage.node = element("p", { className: passage.source, dir: "auto" }, passage.text);
  }
  root.replaceChildren(...passages.map(({ node }) => node));
  root.scrollTop = 0;
  byId("text-card").hidden = !passages.length;
  highlighted = "";
}

// The server counts code points, so the text is cut as code points and never as UTF-16 units.
export function highlight(quotes) {
  const wanted = JSON.stringify(quotes);
  if (wanted === highlighted || selected()) return;
  highlighted = wanted;
  for (const { source, index, text, node } of passages) {
    const spans = Object.entries(quotes).filter(([, at]) => at.source === source && at.index === index);
    const points = [...text];
    const edges = new Set([0, points.length, ...spans.flatMap(([, at]) => [at.start, at.end])]);
    const cuts = [...edges].sort((a, b) => a - b);
    const pieces = cuts.slice(1).map((end, n) => {
      const piece = points.slice(cuts[n], end).join("");
      const names = spans.filter(([, at]) => at.start < end && end <= at.end).map(([name]) => name);
      if (!names.length) return piece;
      const mark = element("mark", { title: `Evidence for ${names.map(title).join(" and ")}` }, piece);
      mark.dataset.for = names.join(" ");
      return mark;
    });
    node.replaceChildren(...pieces);
  }
}

// Colour the evidence, and bring that of the `active` attribute into view.
export function reveal(active) {
  for (const mark of root.querySelectorAll("mark")) {
    const names = mark.dataset.for.split(" ");
    const isActive = mark.classList.toggle("active", names.includes(active));
    mark.dataset.tint = card(isActive ? active : names.at(-1)).dataset.tint;
  }
  root.querySelector("mark.active")?.scrollIntoView({ block: "nearest" });
}

// The selected words. A quote comes from one passage, so they end where the first one does.
export function selected() {
  const selection = getSelection();
  if (selection.isCollapsed) return "";
  const range = selection.getRangeAt(0).cloneRange();
  if (!root.contains(range.startContainer)) return "";
  const { node } = passages.find((each) => range.intersectsNode(each.node)) ?? {};
  if (node && !node.contains(range.endContainer)) range.setEnd(node, node.childNodes.length);
  return node ? range.toString().trim() : "";
}

// The sentence `by` places on from the one that holds `quote`, for quoting without a mouse.
export function sentenceAfter(quote, by) {
  const segmenter = new Intl.Segmenter(undefined, { granularity: "sentence" });
  const sentences = passages.flatMap(({ text }) => [...segmenter.segment(text)]);
  const all = [...new Set(sentences.map(({ segment }) => segment.trim()).filter(Boolean))];
  const exact = all.indexOf(quote);
  const at = exact >= 0 || !quote ? exact : all.findIndex((each) => each.includes(quote));
  return all.at(at < 0 ? Math.min(by, 0) : (at + by) % all.length) ?? "";
}
