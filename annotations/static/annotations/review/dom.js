export const screen = document.querySelector("#review");
export const byId = (id) => document.getElementById(id);

// Record text only ever enters the page as text nodes.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const capital = (word) => word[0].toUpperCase() + word.slice(1);
export const count = (number) => number.toLocaleString("en");
