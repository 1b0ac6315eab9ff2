// What a card of the kind "money" adds: figures taken from the quote, and the class they give.
import { capital, count, element } from "./dom.js";

export const FIGURES = ["amount", "amount_max", "currency", "period"];

// Put the figures that the server read in a quote in place of the label's own.
export function takeFigures(label, stated) {
  const isSameSum = "amount" in stated && stated.amount === label.amount;
  for (const key of isSameSum ? ["value", "amount_max"] : ["value", ...FIGURES]) delete label[key];
  Object.assign(label, stated);
}

export function drawClass(card, classes, { state, value, annual_usd: dollars }, chosen = "") {
  const select = card.querySelector("select[name$='.value']");
  if ([...select.options].slice(1).map((each) => each.value).join() !== classes.join()) {
    const options = classes.map((name) => element("option", { value: name }, capital(name)));
    select.replaceChildren(select.options[0], ...options);
  }
  select.value = chosen;
  const isComputed = state === "concrete" && dollars != null;
  const words = isComputed ? `${capital(value)} · $${count(Math.round(dollars))} a year` : "";
  card.querySelector(".reading").textContent = words;
}
