// Add, remove and reorder attributes. The server reads them in the order in which they stand.
"use strict";

(() => {
  const form = document.getElementById("scheme");
  const list = document.getElementById("attributes");
  const add = document.getElementById("add-attribute");
  const blank = document.getElementById("blank-attribute");
  // The preview listens for input.
  const changed = () => form.dispatchEvent(new Event("input"));

  add.addEventListener("click", () => {
    list.insertAdjacentHTML("beforeend", blank.innerHTML.replaceAll("NEW", `n${Date.now()}`));
    list.lastElementChild.querySelector("[name$='-name']").focus();
  });

  list.addEventListener("click", ({ target }) => {
    const card = target.closest(".attribute");
    if (!target.matches("[data-move], [data-remove]")) return;
    // The neighbour moves, so that the button keeps the focus.
    const { previousElementSibling: above, nextElementSibling: below } = card;
    if (target.dataset.move === "up" && above) card.after(above);
    if (target.dataset.move === "down" && below) card.before(below);
    if (target.matches("[data-remove]")) {
      card.remove();
      ((below ?? above)?.querySelector("[name$='-name']") ?? add).focus();
    }
    changed();
  });

  // What was shown no longer holds, and the server will show it again.
  form.addEventListener("input", () => {
    const apply = document.getElementById("apply");
    if (apply) apply.textContent = "Show what it touches now";
  });
})();
