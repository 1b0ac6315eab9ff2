// From one record to the next: fetching, submitting, skipping, going back.
import { byId, schemeVersion, screen } from "./dom.js";
import * as drafts from "./drafts.js";
import * as form from "./form.js";
import { showTerms, teach } from "./lesson.js";
import { dismiss, focusAction, isWarning, say, tellLost, warn } from "./notices.js";
import { released } from "./pressing.js";
import { Refusal, get, post } from "./server.js";
import * as stage from "./stage.js";
import * as work from "./work.js";

const RETRY_MS = 3000;
const RECOUNT_EVERY = 25;
const { leaveTo, record: chosenRecord } = screen.dataset;
const counts = { waiting: 0, skipped: 0, done: 0 };
let retry = null;
let retryTimer;
let askedAbout = null;

export const isBusy = () => screen.ariaBusy === "true";
export const hasRecord = () => screen.dataset.view === "record";
const source = () => byId("source")?.value ?? "";
const filtered = (path) => `${path}?source=${encodeURIComponent(source())}`;

// One step at a time. One that the network loses is tried again until it gets through.
async function step(action) {
  if (isBusy()) return;
  retry = null;
  screen.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    refused(error, () => step(action));
    if (error.kind !== "unreachable") focusAction();
  } finally {
    screen.ariaBusy = "false";
  }
}

function refused(error, again) {
  if (!(error instanceof Refusal)) throw error;
  if (error.kind === "unreachable") {
    retry ??= again;
    clearTimeout(retryTimer);
    retryTimer = setTimeout(retryNow, RETRY_MS);
  }
  if (hasRecord() && (error.kind === "stale" || error.kind === "gone")) {
    work.end({ keepDraft: error.kind === "stale" });
    recount();
    if (error.kind === "gone") stage.showNoRecord("stopped");
  }
  explain(error);
}

// Say why a call was refused, and what happens to the reviewer's work.
function explain({ kind, message }) {
  const isAmending = hasRecord() && work.task.kind === "amendment";
  const moveOn = isAmending
    ? ["Open it as it is now", () => step(() => open(work.task.record.id))]
    : ["Go on", () => step(advance)];
  const hasUnsent = hasRecord() && work.hasUnsent();
  // A sign-out in another tab has emptied the browser's storage.
  const mayReturn = ["signed_out", "unreachable", "scheme_changed"].includes(kind);
  const isKept = hasUnsent && mayReturn && work.keep({ inTab: true });
  const edits = hasUnsent ? `Your edits are ${isKept ? "kept in this tab" : "not stored"}.` : "";
  const banners = {
    unreachable: ["The server cannot be reached.", `${edits} Trying again…`, ["Try now", retryNow]],
    signed_out: ["Your sign-in has expired.", edits, ["Sign in again", signIn]],
    rules_changed: ["The rules have changed.", message],
    scheme_changed: ["An admin has changed the scheme.", edits, ["Load the new form", reload]],
    stale: ["Nothing here can be saved.", `${message} ${edits}`, moveOn],
    gone: ["This record is gone.", "It may have been erased.", moveOn],
  };
  warn(kind, ...(banners[kind] ?? ["That was refused.", message, moveOn]));
}

// The screen stays busy until the new page is there.
const reload = () => new Promise(() => location.reload());

function signIn() {
  const back = encodeURIComponent(location.pathname + location.search);
  location.assign(`${screen.dataset.signIn}?next=${back}`);
}

function retryNow() {
  const again = retry;
  retry = null;
  again?.();
}

// Neither counting nor preloading is worth a complaint: the next real call will make one.
async function recount() {
  const asked = Date.now();
  const queue = await get(filtered("queue")).catch(() => null).finally(released);
  if (!queue) return;
  tellLost(drafts.prune(queue.unfinished, asked).filter(isElsewhere));
  stage.showCounts(Object.assign(counts, queue));
  showTerms(queue.terms);
}

const isElsewhere = (draft) => !hasRecord() || draft.record !== work.task.record.id;

// The queue has brought another record than the one that the person was working on.
function tellInterrupted() {
  const [draft] = drafts.interrupted().filter(isElsewhere);
  if (!draft || isWarning()) return;
  const title = `You have unsent edits to ${draft.name ?? "another record"}.`;
  const words = "It has left your hands. They are kept until someone else reviews it.";
  warn("interrupted", title, words, ["Open it", () => step(() => open(draft.record))]);
}

async function fetchAhead() {
  const upcoming = await post(filtered("preload")).catch(() => null);
  if (upcoming) stage.fetchAhead(upcoming.image);
}

function setAddress(record) {
  if (leaveTo) return;
  const query = Object.entries({ source: source(), record }).filter(([, value]) => value);
  const address = Object.assign(new URL(location), { search: new URLSearchParams(query) });
  if (address.href !== location.href) history.replaceState(null, "", address);
}

async function show(fetching) {
  const task = await fetching.catch((error) => {
    stage.showNoRecord("stopped");
    throw error;
  });
  dismiss();
  screen.classList.toggle("practising", task?.kind === "practice");
  if (task && task.feedback.scheme_version !== schemeVersion) return reload();
  if (task) return work.begin(task);
  stage.showNoRecord("empty");
  recount();
}

async function advance() {
  if (leaveTo) return location.assign(leaveTo);
  work.end({ keepDraft: true });
  setAddress();
  await show(post(filtered("next")));
  if (hasRecord()) fetchAhead();
}

async function open(record) {
  work.end({ keepDraft: true });
  setAddress(record);
  await show(post("open", { record: Number(record), back: !leaveTo }));
}

// Tell the server how the record ended, and only then say so and move on.
async function finish(path, body, word) {
  const { task, kind, record } = work.task;
  say("Sending…");
  const { kept, lesson } = await post(task + path, body).catch((error) => {
    say("Not sent.", "bad");
    throw error;
  });
  const isSkip = path === "/skip";
  const keepDraft = isSkip && kind !== "amendment";
  if (keepDraft) work.keep({ skipped: true });
  work.end({ keepDraft });
  if (kind === "practice") {
    say(lesson ? "" : `${word} ${record.source_id}. It comes again after the others.`);
    if (lesson) await teach(lesson);
    recount();
    return advance().catch((error) => refused(error, () => step(advance)));
  }
  if (kind !== "amendment") {
    counts.waiting = Math.max(0, counts.waiting - 1);
    counts.done += isSkip ? 0 : 1;
    stage.showCounts(counts);
    if (!counts.waiting || counts.done % RECOUNT_EVERY === 0) recount();
  }
  const undecided = kept ? `. Someone else decides on the ${kept.join(" and ")} that you kept.` : "";
  say(`${word} ${record.source_id}${undecided}`, isSkip ? "" : "good");
  await advance().catch((error) => refused(error, () => step(advance)));
}

export function submit() {
  const unchanged = work.uncorrected();
  if (unchanged.length && askedAbout !== work.task.task) {
    askedAbout = work.task.task;
    const words = `Change ${unchanged.join(" and ").toLowerCase()}, or submit again to keep what the audit rejected.`;
    return warn("unchanged", "Nothing is corrected yet.", words);
  }
  return step(async () => {
    try {
      await finish("", work.body(), "Saved");
    } catch (error) {
      if (error.kind !== "invalid" && error.kind !== "rules_changed") throw error;
      await work.showWhatBlocks();
      say(`Not sent. ${error.kind === "invalid" ? "Mend what is marked." : ""}`, "bad");
    }
  });
}

export const skip = () => step(() => finish("/skip", null, "Skipped"));
export const exclude = (reason) => step(() => finish("/exclude", { reason }, "Excluded"));
export const flag = (reason) => step(() => finish("/flag", { reason }, "Flagged"));

export const vote = (isPrivate) =>
  step(async () => {
    await post(`${work.task.task}/vote`, { private: isPrivate });
    dismiss("unreachable");
    stage.showVote(isPrivate);
  });

export const back = () =>
  step(async () => {
    const { results } = await get("recent");
    dismiss("unreachable");
    const shown = hasRecord() && work.task.kind === "amendment" ? work.task.record.id : null;
    const earlier = results[results.findIndex((each) => each.record === shown) + 1];
    say(earlier ? "" : "There is no earlier review to go back to.");
    if (earlier) await open(earlier.record);
  });

export const refresh = () => step(advance).then(recount);
export const unskip = () => step(() => post("unskip")).then(refresh);

export async function start() {
  const query = new URLSearchParams(location.search);
  if (byId("source")) byId("source").value = query.get("source") ?? "";
  if (byId("source")?.selectedIndex < 0) byId("source").selectedIndex = 0;
  const record = chosenRecord || query.get("record");
  await step(record ? () => open(record) : advance);
  await recount();
  if (!leaveTo) tellInterrupted();
}

work.events.addEventListener("refusal", ({ detail }) => refused(detail, work.check));
// An edit takes back a submit that is still waiting for the network.
form.events.addEventListener("edit", () => {
  retry = null;
  dismiss("unchanged");
});
addEventListener("online", retryNow);
// Another tab may have settled this record in the meantime.
addEventListener("focus", () => hasRecord() && !isBusy() && work.check());
