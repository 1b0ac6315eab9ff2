// Unsent edits, kept in this browser. They quote people, so they go as soon as they are of no use.
import { screen } from "./dom.js";

const FORMAT = 1;
const KEPT_MS = 4 * 24 * 3600 * 1000;
const ANYONE = "pairveil-draft/";
const MINE = `${ANYONE}${screen.dataset.owner}/`;

// A browser may refuse storage altogether, or have no room left.
function attempt(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

const read = (key) => attempt((store) => JSON.parse(store.getItem(key)));

// Whether the draft could be kept.
export function keep(task, form) {
  const draft = JSON.stringify({ format: FORMAT, version: task.version, at: Date.now(), form });
  return attempt((store) => store.setItem(MINE + task.record.id, draft)) !== null;
}

// A draft of another version would undo someone's later work.
export function find(task) {
  const draft = read(MINE + task.record.id);
  return draft?.format === FORMAT && draft.version === task.version ? draft.form : null;
}

export function forget(task) {
  attempt((store) => store.removeItem(MINE + task.record.id));
}

// `unfinished` is the server's list, as of the time `asked`. An erased record is not in it.
export function prune(unfinished, asked) {
  const keys = attempt(Object.keys) ?? [];
  for (const key of keys.filter((each) => each.startsWith(ANYONE))) {
    const written = read(key)?.at ?? 0;
    const isEnded = key.startsWith(MINE) && !unfinished.includes(Number(key.slice(MINE.length)));
    if ((isEnded && written < asked) || written < Date.now() - KEPT_MS) localStorage.removeItem(key);
  }
}
