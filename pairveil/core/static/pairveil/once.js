// A double click, a double tap on a key and a held key each count as one press.
// The server answers a repeated request without running it (accounts/receipts.py), but the second
// press may land on the next item or page, where it would be a new request. Keys are covered too,
// as every shortcut clicks its button. Not deferred: a button must not show before this runs.
"use strict";

(() => {
  const DOUBLE_MS = 500;
  const NEAR_PIXELS = 12;
  const STORED = "pairveil-last-press";
  // A button that changes nothing, and is meant to be pressed in quick succession.
  const REPEATABLE = ".viewer *, [data-opens], [data-closes], [data-repeatable]";

  let key = null; // the key that is down, or was last
  let last = null;
  // A browser may refuse storage. The guard then holds within one page.
  try {
    last = JSON.parse(sessionStorage.getItem(STORED));
  } catch {}

  function remember(press) {
    last = press;
    try {
      sessionStorage.setItem(STORED, JSON.stringify(press));
    } catch {}
  }

  function isSecond(press, event) {
    if (!last || !(last.acts || press.acts) || last.key !== press.key) return false;
    if (last.at === press.at) return false; // one key may click two things
    if (Math.hypot(press.x - last.x, press.y - last.y) > NEAR_PIXELS) return false;
    // `detail` follows the system's double-click time, which a person may have made longer.
    return event.detail > 1 || Math.abs(press.at - last.at) < DOUBLE_MS;
  }

  const timeOf = (event) => Date.now() - (performance.now() - event.timeStamp);

  function onClick(event) {
    const byKey = event.detail === 0;
    if (byKey && !key) return;
    const button = event.target.closest("button");
    const acts = Boolean(button) && !button.matches(REPEATABLE);
    const where = byKey ? key : { at: timeOf(event), x: event.clientX, y: event.clientY };
    const press = { x: 0, y: 0, ...where, acts };
    if ((acts && press.held) || isSecond(press, event)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else remember(press);
  }

  function onKey(event) {
    if (["Control", "Meta", "Shift", "Alt"].includes(event.key)) return;
    const name = event.code + (event.ctrlKey || event.metaKey ? "+control" : "");
    // A held space bar clicks only when it is let go.
    key = { key: name, at: timeOf(event), held: event.repeat && event.key !== " " };
    if (last && last.key !== name) remember(null);
  }

  addEventListener("click", onClick, true);
  addEventListener("keydown", onKey, true);
  addEventListener("pointerdown", () => (key = null), true);
  // A screen reader clicks with neither a key nor a pointer.
  addEventListener("keyup", (event) => event.key !== " " && (key = null), true);
  // Whoever has typed something since means the next press.
  addEventListener("beforeinput", () => last && remember(null));
})();
