// Behaviour that every page shares: the theme, menus, copy buttons, confirmations and ages.
"use strict";

function toggleTheme() {
  const root = document.documentElement;
  const current =
    root.dataset.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = current === "dark" ? "light" : "dark";
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (menu !== except) menu.open = false;
  }
}

async function copy(button) {
  // The clipboard exists only on https and localhost; elsewhere, select the text instead.
  button.parentElement.querySelector("input")?.select();
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(button.dataset.copy);
  button.textContent = "Copied";
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest("details.menu"));
  if (target.closest("[data-toggle-theme]")) toggleTheme();
  if (target.matches("[data-copy]")) copy(target);
});

document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());

document.addEventListener("change", ({ target }) => {
  // An arrow key changes a menu too, so only a form that saves nothing may be sent this way.
  if (target.matches("form:not([method=post]) [data-submit-on-change]")) target.form.requestSubmit();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// Ages count on from the server's own figure, as this machine's clock may be wrong.
const AGES = new Intl.RelativeTimeFormat("en");
const SECONDS_IN = { day: 86400, hour: 3600, minute: 60, second: 1 };

setInterval(() => {
  for (const time of document.querySelectorAll("time[data-age]")) {
    time.dataset.since ??= Date.now() - 1000 * time.dataset.age;
    const age = (Date.now() - time.dataset.since) / 1000;
    const unit = Object.keys(SECONDS_IN).find((each) => age >= SECONDS_IN[each]);
    if (!unit || age >= 7 * SECONDS_IN.day) continue;
    const text = AGES.format(-Math.floor(age / SECONDS_IN[unit]), unit);
    if (time.textContent !== text) time.textContent = text;
  }
}, 1000);
