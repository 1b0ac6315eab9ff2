// An image that zooms and pans, and that can stay blurred until someone asks to see it.
// `<div class="viewer" data-src data-full data-width data-height data-blurred data-regions>`
// starts by itself.
import { drawRegions } from "./regions.js";

const STEP = 1.4;
const MOST = 6;
const ARROW_PIXELS = 90;
const HARD_TO_READ = 0.4;
const KEPT = 4;
const loading = new Map();

// Fetch and decode an image now, so that showing it later takes no time.
export function preload(src) {
  if (!loading.has(src)) {
    const image = new Image();
    image.src = src;
    const decoded = image.decode().then(() => image);
    decoded.catch(() => loading.delete(src));
    loading.set(src, decoded);
    if (loading.size > KEPT) loading.delete(loading.keys().next().value);
  }
  return loading.get(src);
}

export function isTyping(target) {
  return target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export class Viewer {
  #picture = null;
  #image = null;
  #pointers = new Map();
  // "whole" and "width" follow the frame's size; "free" is wherever the person put it.
  #mode = "whole";
  #scale = 1;
  #x = 0;
  #y = 0;

  constructor(frame) {
    this.frame = frame;
    this.actions = {
      "-": () => this.#zoom(1 / STEP),
      "+": () => this.#zoom(STEP),
      0: () => this.#fit("whole"),
      w: () => this.#fit("width"),
      b: () => this.#blur(!frame.classList.contains("blurred")),
      arrowleft: () => this.#pan(ARROW_PIXELS, 0),
      arrowright: () => this.#pan(-ARROW_PIXELS, 0),
      arrowup: () => this.#pan(0, ARROW_PIXELS),
      arrowdown: () => this.#pan(0, -ARROW_PIXELS),
      pageup: () => this.#pan(0, frame.clientHeight * 0.85),
      pagedown: () => this.#pan(0, frame.clientHeight * -0.85),
    };
    this.#build();
    this.#listen();
  }

  // Resolves to whether the image could be shown.
  async show(picture) {
    this.#picture = picture;
    const ready = preload(picture.src).catch(() => null);
    // The last record's image must never stand beside this one's text.
    this.#image?.remove();
    this.#image = null;
    this.showRegions(picture.regions ?? []);
    this.#hideRegions(false);
    this.failure.hidden = true;
    const image = await ready;
    if (this.#picture !== picture) return false;
    this.failure.hidden = Boolean(image);
    this.#blur(Boolean(image && picture.blurred));
    if (!image) return false;
    this.#mount(image);
    this.#fit("whole");
    return true;
  }

  showRegions(groups) {
    drawRegions(this.layer, groups);
  }

  // Whether boxes can be seen now. They cannot on a blurred or a missing image.
  revealRegions() {
    this.#hideRegions(false);
    return Boolean(this.layer.offsetParent);
  }

  // Pan as little as shows this part of the image. One that overflows both ways stays.
  bringIntoView(part) {
    const [inner, outer] = [part, this.frame].map((each) => each.getBoundingClientRect());
    const by = (start, end) => {
      const [before, after] = [outer[start] - inner[start], outer[end] - inner[end]];
      return Math.max(0, Math.min(before, after)) + Math.min(0, Math.max(before, after));
    };
    this.#pan(by("left", "right"), by("top", "bottom"));
  }

  #hideRegions(hidden) {
    this.frame.classList.toggle("bare", hidden);
    this.boxesButton.ariaPressed = String(!hidden);
  }

  #build() {
    const button = (label, key, title, className = "") =>
      element("button", { type: "button", title, className, onclick: this.actions[key] }, label);
    this.readout = element("span", { className: "viewer-zoom" });
    this.blurButton = button("Blur", "b", "Blur or show (B)");
    this.boxesButton = button("Boxes", "", "Hide or show the boxes", "viewer-boxes");
    this.boxesButton.onclick = () => this.#hideRegions(!this.frame.classList.contains("bare"));
    this.layer = element("div", { className: "regions" });
    const [smaller, larger] = [button("−", "-", "Zoom out (−)"), button("+", "+", "Zoom in (+)")];
    [smaller.ariaLabel, larger.ariaLabel] = ["Zoom out", "Zoom in"];
    const retry = element("button", { type: "button" }, "Try again");
    retry.onclick = () => this.show(this.#picture);
    const card = (className, text, action) =>
      element("div", { className: `viewer-card ${className}` }, element("p", {}, text), action);
    this.failure = card("", "This image could not be loaded.", retry);
    this.failure.hidden = true;
    const reveal = button("Show image", "b", "Show (B)", "primary");
    reveal.append(element("kbd", { ariaHidden: "true" }, "B"));
    this.frame.append(
      this.layer,
      card("viewer-veil", "This image is blurred, as it may be sensitive.", reveal),
      this.failure,
      element(
        "div",
        { className: "viewer-tools" },
        ...[smaller, this.readout, larger],
        button("Fit", "0", "Show the whole image (0)"),
        button("Width", "w", "Fill the width, to read a page (W)"),
        this.boxesButton,
        this.blurButton,
      ),
    );
  }

  #listen() {
    const { frame } = this;
    new ResizeObserver(() => this.#fit(this.#mode)).observe(frame);
    frame.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    frame.addEventListener("dblclick", (event) => {
      if (event.target.closest("button")) return;
      if (this.#mode === "whole") this.#zoom(2.5, this.#within(event));
      else this.#fit("whole");
    });
    frame.addEventListener("pointerdown", (event) => {
      if (event.button || event.target.closest("button")) return;
      frame.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, this.#within(event));
    });
    frame.addEventListener("pointermove", (event) => this.#onDrag(event));
    frame.addEventListener("lostpointercapture", (event) => this.#pointers.delete(event.pointerId));
    document.addEventListener("keydown", (event) => this.#onKey(event));
  }

  #onKey(event) {
    const key = event.key === "=" ? "+" : event.key?.toLowerCase();
    const isChord = event.ctrlKey || event.metaKey || event.altKey;
    const isShiftedLetter = event.shiftKey && /^[a-z]$/.test(key);
    // Arrows belong to a focused group of choices, and to text that scrolls.
    const isTaken = key?.length > 1 && event.target.matches("input, [tabindex='0']");
    if (isChord || isShiftedLetter || isTaken || isTyping(event.target)) return;
    if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
    if (!this.#image || !this.frame.offsetParent || !Object.hasOwn(this.actions, key)) return;
    event.preventDefault();
    this.actions[key]();
  }

  #onWheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    // A page at full width scrolls, as in any reader. A pinch arrives as Ctrl and the wheel.
    if (this.#mode === "width" && !event.ctrlKey) this.#pan(0, -pixels);
    else this.#zoom(Math.exp(-Math.max(-150, Math.min(150, pixels)) / 350), this.#within(event));
  }

  #onDrag(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const to = this.#within(event);
    this.#pointers.set(event.pointerId, to);
    const other = [...this.#pointers.values()].find((point) => point !== to);
    if (!other) return this.#pan(to.x - from.x, to.y - from.y);
    const apart = (point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
    this.#zoom(apart(to) / apart(from), other);
  }

  #within({ clientX, clientY }) {
    const { left, top } = this.frame.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  #mount(image) {
    Object.assign(image, { alt: "The record's image", draggable: false });
    this.#image?.remove();
    this.#image = image;
    this.frame.prepend(image);
  }

  #blur(blurred) {
    this.frame.classList.toggle("blurred", blurred);
    this.blurButton.ariaPressed = String(blurred);
  }

  get #wholeScale() {
    const { width, height } = this.#picture;
    return Math.min(this.frame.clientWidth / width, this.frame.clientHeight / height);
  }

  #fit(mode) {
    if (!this.#image) return;
    if (mode !== this.#mode) this.#y = 0;
    this.#mode = mode;
    if (mode === "whole") this.#scale = this.#wholeScale;
    if (mode === "width") this.#scale = this.frame.clientWidth / this.#picture.width;
    this.#draw();
  }

  #zoom(factor, at = { x: this.frame.clientWidth / 2, y: this.frame.clientHeight / 2 }) {
    if (!this.#image) return;
    const least = this.#wholeScale;
    const scale = Math.max(least, Math.min(Math.max(MOST, least * 4), this.#scale * factor));
    this.#x = at.x - ((at.x - this.#x) * scale) / this.#scale;
    this.#y = at.y - ((at.y - this.#y) * scale) / this.#scale;
    this.#scale = scale;
    this.#mode = scale === least ? "whole" : "free";
    this.#draw();
  }

  #pan(right, down) {
    if (!this.#image) return;
    this.#x += right;
    this.#y += down;
    this.#draw();
  }

  #draw() {
    const [width, height] = [this.#picture.width * this.#scale, this.#picture.height * this.#scale];
    const keepIn = (at, spare) => (spare > 0 ? spare / 2 : Math.min(0, Math.max(spare, at)));
    this.#x = keepIn(this.#x, this.frame.clientWidth - width);
    this.#y = keepIn(this.#y, this.frame.clientHeight - height);
    const translate = `${Math.round(this.#x)}px ${Math.round(this.#y)}px`;
    for (const { style } of [this.#image, this.layer]) {
      Object.assign(style, { width: `${width}px`, height: `${height}px`, translate });
    }
    this.readout.textContent = `${Math.round(this.#scale * 100)}%`;
    this.frame.classList.toggle("zoomed", this.#mode !== "whole");
    this.frame.classList.toggle("reduced", this.#scale < HARD_TO_READ);
    const needed = Math.min(width * devicePixelRatio, this.#picture.width);
    if (needed > this.#image.naturalWidth + 1) this.#sharpen();
  }

  // The full file is fetched only once the smaller copy has too few pixels.
  async #sharpen() {
    const picture = this.#picture;
    const image = picture.full && (await preload(picture.full).catch(() => null));
    if (!image || this.#picture !== picture || this.#image === image) return;
    this.#mount(image);
    this.#draw();
  }
}

// The picture that an element's `data-` attributes describe.
export function pictureOf({ dataset: { src, full, width, height, blurred, regions = "[]" } }) {
  const size = { width: Number(width), height: Number(height) };
  return { src, full, ...size, blurred: blurred != null, regions: JSON.parse(regions) };
}

for (const frame of document.querySelectorAll(".viewer[data-src]")) {
  new Viewer(frame).show(pictureOf(frame));
}
