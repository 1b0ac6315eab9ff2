export const screen = document.querySelector("#review");
// The cards came with the page, so another version of the scheme needs a new one.
export const schemeVersion = Number(screen?.dataset.schemeVersion);
export const byId = (id) => document.getElementById(id);

// Record text only ever enters the page as text nodes.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// What is the same stays, with its focus, and is not announced again.
export function fill(parent, children) {
  const isSame = (child, at) => child.isEqualNode(parent.childNodes[at]);
  if (children.length !== parent.childNodes.length || !children.every(isSame)) {
    parent.replaceChildren(...children);
  }
}

export const capital = (word) => word.charAt(0).toUpperCase() + word.slice(1);
export const count = (number) => number.toLocaleString("en");
