// A click is lost if its target moves or is replaced between press and release.
let pressed = null;

// Resolves once nothing is being pressed, and the last press has had its click.
export const released = () => pressed?.promise;

function press() {
  if (pressed) return;
  pressed = {};
  pressed.promise = new Promise((resolve) => (pressed.resolve = resolve));
}

function release() {
  const ended = pressed;
  pressed = null;
  if (ended) setTimeout(ended.resolve);
}

addEventListener("pointerdown", press, true);
// A browser's own menu keeps the release to itself, so any later sign of life counts as one.
for (const type of ["pointerup", "pointercancel", "input"]) addEventListener(type, release, true);
addEventListener("pointermove", ({ buttons }) => buttons || release(), true);
addEventListener("keydown", ({ shiftKey }) => shiftKey || release(), true);
