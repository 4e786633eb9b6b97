// Sends a command to the stack, and says what happened if it was not accepted.

import { askForName } from "./confirm-name.js";
import { find } from "./find.js";
import { toast } from "./toasts.js";

const UNCERTAIN = "Look at the events to see whether it happened.";

/**
 * Resolves to the answer, or to nothing once it has shown why there is none.
 * If the command would destroy something, the server asks for the stack's name first.
 * @param {string} command
 * @param {Record<string, string>} fields
 * @returns {Promise<object | undefined>}
 */
export async function send(command, fields = {}) {
  const csrfmiddlewaretoken = find("[name=csrfmiddlewaretoken]", HTMLInputElement).value;
  const body = new URLSearchParams({ ...fields, csrfmiddlewaretoken });
  const address = `${find("#live", HTMLElement).dataset.page}${command}/`;
  const response = await fetch(address, { method: "POST", body, redirect: "manual" }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.ok && answer) return answer;
  if (answer?.question && !fields.confirm) {
    const confirm = await askForName(answer.question);
    return confirm ? send(command, { ...fields, confirm }) : undefined;
  }
  if (answer?.plan) return void location.assign(answer.plan); // it waits there for approval
  toast(answer?.error ?? explain(response), "error");
}

/** @param {Response | null} response One that has no message of its own. */
function explain(response) {
  if (!response) return `Hearth could not be reached, or its answer was lost. ${UNCERTAIN}`;
  if (response.type === "opaqueredirect") return "Your session has ended, so nothing was done. Reload the page to sign in again.";
  if (response.status === 403) return "This page is from before you last signed in, so nothing was done. Reload it.";
  if (response.status === 404) return "The stack no longer exists, or you no longer have access to it. Nothing was done.";
  if (response.status === 500) return `Hearth met an error, which its log has. ${UNCERTAIN}`;
  return `Hearth, or a proxy in front of it, answered with status ${response.status}. ${UNCERTAIN}`;
}
