// The review screen starts here.
import { byId } from "./dom.js";
import * as flow from "./flow.js";
import { listen } from "./keys.js";

const CLICKS = {
  submit: flow.submit,
  skip: flow.skip,
  back: flow.back,
  unskip: flow.unskip,
  refresh: flow.refresh,
  "vote-private": () => flow.vote(true),
  "vote-public": () => flow.vote(false),
};
for (const [id, action] of Object.entries(CLICKS)) byId(id).addEventListener("click", action);

for (const button of document.querySelectorAll("[data-opens]")) {
  button.addEventListener("click", () => byId(button.dataset.opens).showModal());
}
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", ({ target }) => target.closest("[data-closes]") && dialog.close());
}
for (const question of document.querySelectorAll("form[data-sends]")) {
  question.addEventListener("submit", () => {
    flow[question.dataset.sends](new FormData(question).get("reason"));
  });
}

byId("source")?.addEventListener("change", flow.refresh);
// What is typed while a record is on its way to the server would not be saved with it.
byId("form").addEventListener("beforeinput", (event) => flow.isBusy() && event.preventDefault());

if (/Mac|iPad/.test(navigator.platform)) {
  for (const key of document.querySelectorAll("kbd.control")) key.textContent = "⌘";
}
listen();
flow.start();
