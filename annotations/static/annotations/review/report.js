// The dialog that reports a record to an admin, outside the review screen.
// A button opens it with `data-reports`, the address of that record's call.
const dialog = document.getElementById("report-dialog");
const form = dialog.querySelector("form");
const [trouble, done] = ["report-trouble", "report-done"].map((id) => document.getElementById(id));
const PATIENCE_MS = 20_000;

async function refusal() {
  // Signing in again, in any tab, replaces the token.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
  try {
    const reply = await fetch(form.dataset.call, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": token },
      body: JSON.stringify({ minor: form.minor.checked, reason: form.reason.value }),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (reply.ok) return "";
    if ([401, 403].includes(reply.status)) return "Sign in again in a new tab, then send it again.";
    if (reply.status === 404) return "The record is gone. It may have been erased.";
    return (await reply.json()).errors[0].message;
  } catch {
    return "The server is out of reach. Check your connection, then send it again.";
  }
}

function showDone(isDone) {
  form.querySelector("fieldset").hidden = isDone;
  done.hidden = !isDone;
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("#report-dialog [data-closes]")) dialog.close();
  const call = target.closest("[data-reports]")?.dataset.reports;
  if (!call) return;
  // Unsent words stay for their own record, and never reach another.
  if (call !== form.dataset.call) form.reset();
  form.dataset.call = call;
  trouble.hidden = true;
  showDone(false);
  dialog.showModal();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const why = await refusal();
  Object.assign(trouble, { hidden: !why, textContent: `Not sent. ${why}` });
  if (why) return;
  form.reset();
  showDone(true);
  done.querySelector("button").focus();
});
