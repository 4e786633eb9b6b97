// Asks for the stack's name before a snapshot is deleted, and follows those that are in progress.

import { askForName } from "./confirm-name.js";
import { find } from "./find.js";

const REFRESH_MS = 2000;

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || submitter?.getAttribute("value") !== "delete") return;
  const name = /** @type {HTMLInputElement} */ (form.elements.namedItem("confirm"));
  if (name.value) return;
  event.preventDefault();
  name.value = await askForName({
    title: `Delete the snapshot ${form.dataset.snapshot}?`,
    text: "Its backups are deleted from the cloud. This cannot be undone.",
    verb: "Delete the snapshot",
  });
  if (name.value) form.requestSubmit(submitter);
});

/** Reads the page again until nothing is in progress, and shows the list if its statuses differ. */
async function refresh() {
  const shown = find("#snapshots", HTMLElement);
  if (!shown.hasAttribute("data-busy")) return;
  const html = await fetch(location.href).then(
    (answer) => answer.text(),
    () => "",
  );
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("snapshots");
  const isAsking = document.querySelector("dialog[open]");
  if (fresh && !isAsking && statuses(fresh) !== statuses(shown)) shown.replaceWith(fresh);
  setTimeout(refresh, REFRESH_MS);
}

/** @param {Element} list */
function statuses(list) {
  return Array.from(list.querySelectorAll(".badge"), (badge) => badge.textContent).join();
}

setTimeout(refresh, REFRESH_MS);
