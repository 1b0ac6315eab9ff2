// A large upload takes a while: say so, and keep a second click from sending it again.
"use strict";

const uploadForm = document.querySelector("form.upload");

function showSending(isSending) {
  uploadForm.querySelector("button.primary").disabled = isSending;
  uploadForm.querySelector("[data-sending]").textContent = isSending
    ? "Sending the files. Keep this page open."
    : "";
}

uploadForm.addEventListener("submit", () => showSending(true));
uploadForm.addEventListener("change", () => showSending(false));
addEventListener("pageshow", () => showSending(false));
