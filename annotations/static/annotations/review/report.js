// The dialog that reports a record to an admin, outside the review screen.
// A button opens it with `data-reports`, the address of that record's call.
import { byId } from "./dom.js";
import { call } from "./server.js";

const dialog = byId("report-dialog");
const form = dialog.querySelector("form");
const [error, done] = ["report-error", "report-done"].map(byId);
const ADVICE = {
  signed_out: "Sign in again in a new tab, then send it again.",
  gone: "The record is gone. It may have been erased.",
  unreachable: "The server is out of reach. Check your connection, then send it again.",
};

function showDone(isDone) {
  form.querySelector("fieldset").hidden = isDone;
  done.hidden = !isDone;
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("#report-dialog [data-closes]")) dialog.close();
  const url = target.closest("[data-reports]")?.dataset.reports;
  if (!url) return;
  // Unsent words stay for their own record, and never reach another.
  if (url !== form.dataset.url) form.reset();
  form.dataset.url = url;
  error.hidden = true;
  showDone(false);
  dialog.showModal();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await call("POST", form.dataset.url, { minor: form.minor.checked, reason: form.reason.value });
  } catch ({ kind, message }) {
    Object.assign(error, { hidden: false, textContent: `Not sent. ${ADVICE[kind] ?? message}` });
    return;
  }
  form.reset();
  showDone(true);
  done.querySelector("button").focus();
});
