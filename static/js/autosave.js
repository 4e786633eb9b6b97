// Keeps a draft's form on the server as the user types. Nothing goes into the browser's storage.

import { byId, fill } from "./dom.js";

const PAUSE_MILLISECONDS = 300;
const RETRY_MILLISECONDS = 5000;
const [FORBIDDEN, ANOTHER_USER] = [403, 409];
const UNREACHABLE = "Hearth is not answering. Keep this page open, and it will try again.";
/** @type {Record<number, string>} */
const REASONS = {
  [FORBIDDEN]: "You were signed out. Keep this page open.",
  400: "There are too many files. Remove some.",
  404: "This draft was applied or discarded, or you can no longer change the project. Copy what you need.",
  413: "The files are too large. Remove some.",
};

/**
 * Saves the form after each `input` event, and before it is submitted.
 * @param {HTMLFormElement} form
 */
export function autosave(form) {
  /** @param {string} name */
  const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
  const [saved, unsaved] = /** @type {HTMLElement[]} */ ([byId("saved"), byId("unsaved")]);
  let [edits, savedEdits, timer] = [0, 0, 0];
  let queue = Promise.resolve(true);
  let [isSavingToSubmit, submittedEdits] = [false, -1];

  /** Resolves to whether the form was saved. */
  async function send() {
    const sentEdits = edits;
    const request = { method: "POST", body: new FormData(form) };
    const response = await fetch(field("autosave").dataset.url ?? "", request).catch(() => null);
    if (response?.status === ANOTHER_USER) {
      savedEdits = edits;
      location.replace("/"); // they must not go on with this user's files
      return false;
    }
    const answer = response?.ok && (await response.json().catch(() => null));
    unsaved.hidden = Boolean(answer);
    if (!answer) {
      fill(unsaved, { why: REASONS[response?.status ?? 0] ?? UNREACHABLE });
      unsaved.querySelector("a")?.toggleAttribute("hidden", response?.status !== FORBIDDEN);
      saveIn(RETRY_MILLISECONDS);
      return false;
    }
    savedEdits = sentEdits;
    saved.hidden = savedEdits !== edits;
    field("csrfmiddlewaretoken").value = answer.csrfToken;
    if (answer.token) field("autosave").value = answer.token;
    // The form posts to the page's address, and Back, a reload and signing in all return to it.
    if (location.pathname !== answer.url) history.replaceState(null, "", answer.url);
    return true;
  }

  /** One request at a time, so that an older state never lands after a newer one. */
  function save() {
    clearTimeout(timer);
    queue = queue.then(send);
    return queue;
  }

  /** @param {number} milliseconds */
  function saveIn(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(save, milliseconds);
  }

  form.addEventListener("input", () => {
    edits++;
    saved.hidden = true;
    saveIn(PAUSE_MILLISECONDS);
  });

  // If the session has expired, the submit itself only leads to the sign-in page.
  form.addEventListener("submit", async (event) => {
    // A second click must not save again, since that could land after the submit.
    if (submittedEdits === edits) return;
    event.preventDefault();
    if (isSavingToSubmit) return;
    isSavingToSubmit = true;
    const isSaved = await save();
    isSavingToSubmit = false;
    if (!isSaved) return;
    clearTimeout(timer);
    submittedEdits = savedEdits = edits; // the submit carries whatever was typed meanwhile
    form.requestSubmit(event.submitter);
  });

  const flush = () => savedEdits !== edits && save();
  document.addEventListener("visibilitychange", flush); // a phone may never wake a hidden page
  addEventListener("beforeunload", (event) => flush() && event.preventDefault());
  // A page that the browser kept in memory may be stale, or belong to a user who has signed out.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}
