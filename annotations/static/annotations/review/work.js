// The record in hand: its form, the server's latest word on it, and its draft.
import * as boxes from "./boxes.js";
import { byId, schemeVersion, screen } from "./dom.js";
import * as drafts from "./drafts.js";
import * as findings from "./findings.js";
import * as focus from "./focus.js";
import * as form from "./form.js";
import { dismiss, say, tellLost, warn } from "./notices.js";
import { released } from "./pressing.js";
import { Refusal, post } from "./server.js";
import * as stage from "./stage.js";
import * as text from "./text.js";

const CHECK_DELAY_MS = 90;

export let task = null;
// Fires "refusal" when a check in the background is refused.
export const events = new EventTarget();
let feedback, timer, strict, isEnded;
const reason = byId("flag-reason");
let checks = 0;
let isUnkept = false;

// Resolves once the image is on the screen.
export function begin(next) {
  [task, feedback, strict, isEnded, isUnkept] = [next, next.feedback, false, false, false];
  tellLost(drafts.pruneOutdated(task));
  const draft = drafts.find(task);
  // A reason stays through a failed attempt, and never reaches the next record.
  for (const question of document.querySelectorAll("form[data-sends]")) question.reset();
  reason.value = draft?.reason ?? "";
  focus.clear();
  form.load(task, draft?.form);
  text.load(task.record);
  const shown = stage.showRecord(task);
  boxes.draw();
  draw();
  if (task.unassessed.length) focus.choose(task.unassessed[0]);
  screen.dataset.task = task.task;
  if (draft) {
    const edits = draft.form ? "Your unsent edits are back. Shift+Z discards them." : "";
    say(`${edits} ${draft.reason ? "Your flag was not sent: Shift+F has its reason." : ""}`.trim());
    if (draft.homeless?.length) {
      const title = `The scheme no longer has ${draft.homeless.join(" or ")}.`;
      warn("homeless", title, "Your other edits are back.", ["OK", () => dismiss("homeless")]);
    }
    checkSoon();
  }
  return shown;
}

// The record can take no more changes, so nothing more of it is kept or checked.
export function end({ keepDraft = false } = {}) {
  if (task && !keepDraft) drafts.forget(task);
  [isEnded, isUnkept] = [true, false];
  clearTimeout(timer);
  checks++;
}

export const hasUnsent = () => form.hasEdits() || reason.value !== "";

// Whether there is unsent work, and it could be kept.
export function keep({ inTab = false, skipped = false } = {}) {
  const edited = form.edited();
  const unsent = { form: edited.length ? form.current() : null, edited, reason: reason.value, skipped };
  const isKept = hasUnsent() && drafts.keep(task, unsent, { inTab });
  if (!hasUnsent()) drafts.forget(task);
  isUnkept = hasUnsent() && !isKept;
  return isKept;
}

export const body = () => ({ ...form.current(), rules: feedback.rules });

export function uncorrected() {
  const stands = ({ kind, attribute }) =>
    kind === "missed" ? form.part(attribute).state === "empty" : kind === "correction" && !form.isEdited(attribute, "regions");
  return task.notes.filter(stands).map((note) => form.title(note.attribute));
}

// After a refused submit: show everything that blocks it, and go to the first.
export async function showWhatBlocks() {
  strict = true;
  await check();
  findings.focusFirst(feedback);
}

export async function check() {
  clearTimeout(timer);
  if (!task || isEnded) return;
  const mine = ++checks;
  try {
    const answer = await post(`${task.task}/check`, form.current()).finally(released);
    if (answer.scheme_version !== schemeVersion) throw new Refusal("scheme_changed");
    if (mine === checks) accept(answer);
  } catch (error) {
    if (mine === checks) events.dispatchEvent(new CustomEvent("refusal", { detail: error }));
  }
}

function checkSoon() {
  clearTimeout(timer);
  checks++;
  timer = setTimeout(check, CHECK_DELAY_MS);
}

function accept(answer) {
  dismiss("signed_out", "unreachable");
  if (answer.rules !== feedback.rules) {
    const what = "An admin changed the income scale, hours or exchange rates.";
    warn("rules_changed", "The rules have changed.", `${what} Your input is kept: check any amounts.`);
  }
  feedback = answer;
  if (!form.fillFigures(answer.readings)) draw();
}

function draw() {
  findings.draw(task, feedback, strict);
  text.highlight(feedback.quotes);
  text.reveal(focus.attribute());
  const blocking = feedback.findings.filter((each) => each.blocks).length;
  const accepts = task.proposal && !form.hasEdits();
  stage.showSubmit(blocking ? `${blocking} to fix` : accepts ? "Accept" : "Submit", blocking);
}

form.events.addEventListener("edit", () => {
  if (isEnded) return;
  keep();
  if (isUnkept) say("This browser cannot keep a draft. Submit before you leave.", "bad");
  else say(form.hasEdits() ? "Not submitted yet. Draft kept in this browser." : "");
  checkSoon();
});

reason.addEventListener("input", () => isEnded || keep());

addEventListener("beforeunload", (event) => isUnkept && event.preventDefault());
