// Draw, move, resize and delete the boxes that show where a label's evidence is.
import { newBox, place } from "../../pairveil/regions.js";
import { byId, element, screen } from "./dom.js";
import * as focus from "./focus.js";
import * as form from "./form.js";
import { say } from "./notices.js";
import { viewer } from "./stage.js";

const STEP_PIXELS = 8;
const LEAST_PIXELS = 6;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
// A corner is named by the places of its two edges in a region.
const CORNERS = ["01", "21", "03", "23"];
const { frame, layer } = viewer;
const names = form.attributes.map((card) => card.dataset.part);
// While the pointer is down: the box, and what a point makes of it.
let drag = null;

const regionsOf = (name) => form.part(name).regions ?? [];
const groupOf = (name) => layer.children[names.indexOf(name)];
const clamp = (value, least = 0, most = 1) => Math.max(least, Math.min(most, value));
const spanning = ([x, y, u, v]) => [Math.min(x, u), Math.min(y, v), Math.max(x, u), Math.max(y, v)];

function pointAt({ clientX, clientY }) {
  const { left, top, width, height } = layer.getBoundingClientRect();
  return [clamp((clientX - left) / width), clamp((clientY - top) / height)];
}

function moved([left, top, right, bottom], across, down) {
  const [x, y] = [clamp(across, -left, 1 - right), clamp(down, -top, 1 - bottom)];
  return [left + x, top + y, right + x, bottom + y];
}

const isVisible = ([left, top, right, bottom]) =>
  Math.min((right - left) * layer.offsetWidth, (bottom - top) * layer.offsetHeight) >= LEAST_PIXELS;

const whose = (box) => ({
  name: names[[...layer.children].indexOf(box.parentNode)],
  index: [...box.parentNode.children].indexOf(box),
});

export function draw() {
  drag?.draft?.remove();
  drag = null;
  arm(false);
  const groups = form.attributes.map(({ ariaLabel: title, dataset: { part, tint, state } }) => {
    return { title, tint, regions: state === "concrete" ? regionsOf(part) : [] };
  });
  viewer.showRegions(groups);
  groups.forEach(({ regions }, at) => {
    form.attributes[at].querySelector(".add-box b").textContent = regions.length || "";
  });
  for (const box of layer.querySelectorAll(".region:not([tabindex])")) {
    Object.assign(box, { tabIndex: 0, role: "application", ariaRoleDescription: "box" });
    box.setAttribute("aria-describedby", "box-keys");
    box.firstChild.append(element("span", { className: "delete", title: "Delete", ariaHidden: "true" }, "×"));
    for (const edges of CORNERS) box.appendChild(element("i")).dataset.edges = edges;
  }
}

// Without a region, the box is deleted. Saves with the same `run` are undone together.
function save({ name, index }, region, run = null) {
  const regions = [...regionsOf(name)];
  regions.splice(index, 1, ...(region ? [region.map((edge) => Number(edge.toFixed(5)))] : []));
  form.set(name, "regions", regions.length ? regions : "", run);
  const box = groupOf(name).children[index];
  if (region) box.focus();
  else focus.choose(name);
  say(region ? box.ariaLabel : "Box deleted. Z undoes it.");
}

function mayDraw(name) {
  if (!name) say(focus.CHOOSE_FIRST);
  else if (form.part(name).state === "uncertain") say("Only a concrete label has boxes.");
  else if (!viewer.revealRegions()) say("Show the image first, with B.");
  else return true;
  return false;
}

const arm = (isArmed) => frame.classList.toggle("drawing", isArmed);

// A box in the middle of what is on the screen.
export function add(name) {
  if (!mayDraw(name)) return;
  const { left, top, right, bottom } = frame.getBoundingClientRect();
  const [[x, y], [u, v]] = [pointAt({ clientX: left, clientY: top }), pointAt({ clientX: right, clientY: bottom })];
  const [across, down] = [(u - x) * 0.4, (v - y) * 0.4];
  save({ name, index: regionsOf(name).length }, [x + across, y + down, u - across, v - down]);
  say(byId("box-keys").textContent);
}

export function goToNext(name) {
  const boxes = [...groupOf(name).children];
  if (!boxes.length) say("This label has no box. O adds one.");
  else if (mayDraw(name)) boxes[(boxes.indexOf(document.activeElement) + 1) % boxes.length].focus();
}

function startNew(name, from) {
  const draft = groupOf(name).appendChild(newBox());
  place(draft, [...from, ...from]);
  return { name, index: regionsOf(name).length, draft, shape: (to) => spanning([...from, ...to]) };
}

function startChange(box, edges, from) {
  const { name, index } = whose(box);
  const region = regionsOf(name)[index];
  const shape = ([x, y]) =>
    edges
      ? spanning(Object.assign([...region], { [edges[0]]: x, [edges[1]]: y }))
      : moved(region, x - from[0], y - from[1]);
  box.focus();
  return { name, index, box, shape };
}

// This comes before the viewer's own listener, which would pan.
function onPress(event) {
  const { target, clientX, clientY } = event;
  const isNew = event.shiftKey || frame.classList.contains("drawing");
  const box = target.closest(".region");
  if (event.button || drag || screen.ariaBusy === "true" || target.closest("button")) return;
  if (!isNew && !box) return;
  event.stopPropagation();
  event.preventDefault();
  if (target.matches(".delete")) return save(whose(box));
  if (isNew && !mayDraw(focus.attribute())) return;
  const from = pointAt(event);
  drag = isNew ? startNew(focus.attribute(), from) : startChange(box, target.dataset.edges, from);
  drag.hasMoved = (now) => Math.hypot(now.clientX - clientX, now.clientY - clientY) > 2;
  frame.setPointerCapture(event.pointerId);
}

function onRelease(event) {
  if (!drag) return;
  const [ended, region] = [drag, drag.shape(pointAt(event))];
  draw();
  if (ended.hasMoved(event) && isVisible(region)) save(ended, region);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || screen.ariaBusy === "true") return;
  const box = event.target;
  const { name, index } = whose(box);
  if (event.key in ARROWS) {
    const region = regionsOf(name)[index];
    const [x, y] = ARROWS[event.key];
    const [across, down] = [(x * STEP_PIXELS) / layer.offsetWidth, (y * STEP_PIXELS) / layer.offsetHeight];
    const resized = [region[0], region[1], clamp(region[2] + across), clamp(region[3] + down)];
    if (!event.shiftKey) save({ name, index }, moved(region, across, down), box);
    else if (x + y > 0 || isVisible(resized)) save({ name, index }, resized, box);
    viewer.bringIntoView(box);
  } else if (event.key === "Delete" || event.key === "Backspace") save({ name, index });
  else if (event.key === "Escape" || event.key === "Enter") focus.choose(name);
  else return;
  event.preventDefault();
  event.stopPropagation();
}

frame.addEventListener("pointerdown", onPress, true);
frame.addEventListener("pointermove", (event) => {
  if (drag?.hasMoved(event)) place(drag.draft ?? drag.box, drag.shape(pointAt(event)));
});
frame.addEventListener("pointerup", onRelease);
frame.addEventListener("pointercancel", draw);
layer.addEventListener("keydown", onKey);
layer.addEventListener("focusin", ({ target }) => {
  focus.mark(whose(target).name);
  if (target.matches(":focus-visible")) viewer.bringIntoView(target);
});
addEventListener("keydown", ({ key }) => key === "Escape" && screen.dataset.view === "record" && draw(), true);
form.events.addEventListener("edit", draw);

// With a mouse the button waits for a drag. With a key it adds a box to move about.
byId("form").addEventListener("click", ({ target, detail }) => {
  const name = target.closest(".add-box")?.closest("[data-part]").dataset.part;
  if (!name) return;
  focus.choose(name);
  if (!detail) add(name);
  else if (arm(mayDraw(name))) say("Drag over the evidence. Shift and a drag do the same.");
});
