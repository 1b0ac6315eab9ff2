// Unsent work, kept in this browser. It quotes people, so it goes as soon as it is of no use.
// A draft has the `form` if that was edited, and the `reason` of a flag that was not sent.
import { schemeVersion, screen } from "./dom.js";

const FORMAT = 1;
const KEPT_MS = 4 * 24 * 3600 * 1000;
const ANYONE = "pairveil-draft/";
const MINE = `${ANYONE}${screen.dataset.owner}/`;
// Signing out empties both. A tab that is still open then keeps its own draft for as long as it is.
const [BROWSER, TAB] = ["localStorage", "sessionStorage"];

// A browser may refuse storage altogether, or have no room left.
function attempt(store, action) {
  try {
    return action(window[store]);
  } catch {
    return null;
  }
}

const read = (key) =>
  attempt(BROWSER, (store) => JSON.parse(store.getItem(key))) ??
  attempt(TAB, (store) => JSON.parse(store.getItem(key)));

function remove(key) {
  for (const each of [BROWSER, TAB]) attempt(each, (store) => store.removeItem(key));
}

function all() {
  const keys = new Set([BROWSER, TAB].flatMap((store) => attempt(store, Object.keys) ?? []));
  return [...keys].filter((key) => key.startsWith(ANYONE)).map((key) => {
    const record = key.startsWith(MINE) ? Number(key.slice(MINE.length)) : null;
    return { at: 0, ...read(key), key, record };
  });
}

// Whether the draft could be kept.
export function keep({ version, record }, work, { inTab = false } = {}) {
  const draft = { format: FORMAT, version, schemeVersion, name: record.source_id, at: Date.now(), ...work };
  const write = (store) => store.setItem(MINE + record.id, JSON.stringify(draft));
  return attempt(inTab ? TAB : BROWSER, write) !== null;
}

// A draft of another version would undo someone's later work.
const fits = (draft, task) => draft?.format === FORMAT && draft.version === task.version;

export function find(task) {
  const draft = read(MINE + task.record.id);
  if (!fits(draft, task)) return null;
  const isOfThisScheme = !draft.form || (draft.schemeVersion ?? 1) === schemeVersion;
  return isOfThisScheme ? draft : { ...draft, ...carriedOver(draft, task.form) };
}

// Under a new scheme, the parts that were edited are laid over the new form.
function carriedOver({ form, edited = ["utility", ...Object.keys(form.labels)] }, start) {
  const latest = ([name, label]) => [name, edited.includes(name) ? form.labels[name] : label];
  const { utility } = edited.includes("utility") ? form : start;
  const labels = Object.fromEntries(Object.entries(start.labels).map(latest));
  const homeless = edited.filter((name) => name !== "utility" && !Object.hasOwn(labels, name));
  return { form: { utility, labels }, homeless };
}

export const forget = (task) => remove(MINE + task.record.id);

// The person's drafts on records that they did not skip.
export const interrupted = () => all().filter(({ record, skipped }) => record && !skipped);

// Each of these two returns the person's own drafts that it removed.
export const pruneOutdated = (task) =>
  removeAll((draft) => draft.record === task.record.id && !fits(draft, task));

// `unfinished` is the server's list, as of the time `asked`. An erased record is not in it.
export const prune = (unfinished, asked) =>
  removeAll(({ record, at }) => {
    const isEnded = record && !unfinished.includes(record) && at < asked;
    return isEnded || at < Date.now() - KEPT_MS;
  });

function removeAll(isOfNoUse) {
  const removed = all().filter(isOfNoUse);
  for (const { key } of removed) remove(key);
  return removed.filter(({ record }) => record);
}
