// The search dialog, which "/" or Ctrl-K opens on any page.

import { find } from "./find.js";

const PAUSE_IN_TYPING = 120;
const dialog = find("#search", HTMLDialogElement);
const input = find("input", HTMLInputElement, dialog);
const matches = find("#matches", HTMLElement);
let latest = new AbortController();
let loaded = Promise.resolve();

function open() {
  if (!dialog.open) dialog.showModal();
  input.select();
  input.focus();
  if (input.value) loaded = load();
}

async function load() {
  latest.abort();
  latest = new AbortController();
  const { signal } = latest;
  await new Promise((resolve) => setTimeout(resolve, PAUSE_IN_TYPING));
  try {
    const response = await fetch(`${input.dataset.source}?${new URLSearchParams({ q: input.value })}`, { signal });
    if (response.redirected) say("Your session has ended. Reload the page to sign in.");
    else if (response.ok) matches.innerHTML = await response.text(); // escaped by the server's template
    else say(`The search failed with status ${response.status}. Try again.`);
  } catch {
    if (!signal.aborted) say("Hearth could not be reached.");
  }
}

/** @param {string} text */
function say(text) {
  matches.replaceChildren(Object.assign(document.createElement("p"), { className: "note", role: "alert", textContent: text }));
}

/** @param {number} step */
function moveFocus(step) {
  /** @type {HTMLElement[]} */
  const stops = [input, ...matches.querySelectorAll("a")];
  const current = stops.findIndex((each) => each.matches(":focus"));
  stops.at((current + step) % stops.length)?.focus();
}

/** @param {EventTarget | undefined} target */
function takesText(target) {
  return target instanceof HTMLElement && (target.isContentEditable || target.matches("input, textarea, select"));
}

find("#open-search", HTMLButtonElement).addEventListener("click", open);
addEventListener("keydown", (event) => {
  const hasModifier = event.ctrlKey || event.metaKey;
  const isShortcut = hasModifier ? event.key === "k" : event.key === "/" && !takesText(event.composedPath()[0]);
  if (!isShortcut || event.defaultPrevented) return;
  event.preventDefault();
  open();
});
input.addEventListener("input", () => {
  loaded = load();
});
dialog.addEventListener("keydown", async (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    moveFocus(step);
  } else if (event.key === "Escape") {
    dialog.close(); // a search field would take the first Escape to empty itself
  } else if (event.key === "Enter" && event.target === input) {
    await loaded;
    matches.querySelector("a")?.click();
  }
});
