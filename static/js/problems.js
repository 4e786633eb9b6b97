// Keeps the problems on a draft's page true while the user mends them.

import { byId, copyOf, fill } from "./dom.js";
import { plural } from "./words.js";

const PAUSE_MILLISECONDS = 400;

/**
 * @typedef {{file: string, line: number | null, place: string, severity: "error" | "warning", text: string}} Problem
 * @typedef {{problems: Problem[], fields: Record<string, string>}} Answer
 */

/**
 * Has the server check the form whenever typing pauses. Returns a function that checks it now.
 * @param {HTMLFormElement} form
 * @param {(answer: Answer, isEdited: boolean) => void} show
 */
export function watchProblems(form, show) {
  let [edits, timer] = [0, 0];
  let queue = Promise.resolve();

  /** @param {number} asked */
  async function check(asked) {
    if (asked !== edits) return;
    const body = new FormData(form);
    for (const upload of form.querySelectorAll("[type=file], [name=dropped_path]")) {
      body.delete(upload.getAttribute("name") ?? "");
    }
    // Without an answer the last one stays. Submitting checks everything again.
    const answer = await fetch(form.dataset.problems ?? "", { method: "POST", body, redirect: "error" })
      .then((response) => response.ok && response.json())
      .catch(() => null);
    if (answer && asked === edits) show(answer, edits > 0);
  }

  function checkNow() {
    const asked = edits;
    queue = queue.then(() => check(asked));
  }

  form.addEventListener("input", () => {
    edits++;
    clearTimeout(timer);
    timer = setTimeout(checkNow, PAUSE_MILLISECONDS);
  });
  return checkNow;
}

/**
 * A list item. With `link`, it has a button that leads to the problem's line.
 * @param {Problem} problem
 * @param {{link?: string, place?: string, text: string}} slots
 */
export function problemItem(problem, slots) {
  const item = /** @type {HTMLElement} */ (copyOf("problem").firstElementChild);
  item.className = problem.severity;
  fill(item, slots);
  Object.assign(item.querySelector("button")?.dataset ?? {}, { file: problem.file, line: problem.line });
  return item;
}

/**
 * Updates the boxes that a refused submit put at the top of the page, and removes an empty one.
 * @param {Problem[]} problems
 */
export function refreshSummary(problems, hasEditors = false) {
  for (const [severity, noun] of [["error", "problem"], ["warning", "warning"]]) {
    const [box, listed] = [byId(`${severity}s`), problems.filter((it) => it.severity === severity)];
    if (!box || !listed.length) {
      box?.remove();
      continue;
    }
    box.removeAttribute("role"); // or a screen reader interrupts the typing with all of it
    fill(box, { count: plural(listed.length, noun) });
    const items = listed.map((it) => problemItem(it, { [hasEditors && it.line ? "link" : "place"]: it.place, text: it.text }));
    box.querySelector("ul")?.replaceChildren(...items);
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {Record<string, string>} errors by the field's name
 */
export function refreshFieldErrors(form, errors) {
  for (const message of form.querySelectorAll(".field-error")) {
    const field = message.parentElement?.querySelector("[name]");
    const text = errors[field?.getAttribute("name") ?? ""];
    message.lastChild?.replaceWith(text ?? "");
    message.toggleAttribute("hidden", !text);
    field?.setAttribute("aria-invalid", String(Boolean(text)));
  }
}
