// Boxes over an image. A region is [left, top, right, bottom], in fractions of the image.
const percent = (fraction) => `${Math.round(fraction * 100)}%`;

export function place(box, [left, top, right, bottom]) {
  const insets = [top, 1 - right, 1 - bottom, left];
  box.style.inset = insets.map((each) => `${each * 100}%`).join(" ");
  // A small box lies on top of a large one, where it can be reached.
  box.style.zIndex = Math.round(1000 * (1 - (right - left) * (bottom - top)));
  box.classList.toggle("at-top", top < 0.06);
}

// `groups` is a list of {title, tint, regions}. A box that stays keeps its element, and its focus.
export function drawRegions(layer, groups) {
  resize(layer, groups.length, () => document.createElement("div"));
  groups.forEach(({ title, tint, regions }, at) => {
    const group = layer.children[at];
    group.dataset.tint = tint;
    resize(group, regions.length, newBox);
    regions.forEach((region, index) => {
      const box = group.children[index];
      const [left, top, right, bottom] = region.map(percent);
      const name = `${title}, box ${index + 1} of ${regions.length}`;
      box.ariaLabel = `${name}: ${left} to ${right} across, ${top} to ${bottom} down`;
      box.firstChild.dataset.title = title;
      place(box, region);
    });
  });
}

export function newBox() {
  const box = Object.assign(document.createElement("div"), { className: "region", role: "img" });
  box.append(Object.assign(document.createElement("span"), { className: "region-title" }));
  return box;
}

function resize(parent, length, make) {
  while (parent.children.length > length) parent.lastChild.remove();
  while (parent.children.length < length) parent.append(make());
}
