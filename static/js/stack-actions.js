// The stack's own buttons: those that are always at hand, and those that help in its present state.

/**
 * @typedef {Record<"label" | "effect" | "command" | "plan" | "edit", string>} Step
 * @typedef {{state: string, is_deleted: boolean, is_protected: boolean, refusals: Record<string, string>, next_steps: Step[]}} Stack
 */

import { fill, reconcile } from "./dom.js";
import { find } from "./find.js";
import { isBusy } from "./status.js";

const menu = document.querySelector("details#more");

/** @param {{stack: Stack}} state */
export function drawActions({ stack }) {
  find("#protected", HTMLElement).hidden = !stack.is_protected;
  if (!menu) return; // a reader has none
  const { refusals, next_steps: steps } = stack;
  const isStep = (/** @type {string} */ command) => steps.some((step) => (step.edit ? "update" : step.command) === command);
  const isOffered = (/** @type {string} */ command) => !(refusals[command] || isStep(command));
  const actions = find("#actions", HTMLElement);
  actions.hidden = Boolean(refusals.delete && refusals.cancel);
  for (const command of ["cancel", "update", "check", "suspend", "delete"]) {
    const button = find(`[data-command=${command}]`, HTMLButtonElement, actions);
    (button.closest("li, form") ?? button).toggleAttribute("hidden", !isOffered(command));
  }
  menu.toggleAttribute("hidden", Boolean(refusals.delete));
  find("[data-command=update]", HTMLElement, actions).classList.toggle("primary", !(steps.length || isBusy(stack)));
  const update = isOffered("update") ? "Update opens the template, then shows a plan." : "";
  const cancel = `Cancel stops the work.${isOffered("update") ? " Update takes over from it." : ""}`;
  fill(actions, { effect: isOffered("cancel") ? cancel : update });
  drawSteps(steps);
}

/** @param {Step[]} steps The first is the page's main button. */
function drawSteps(steps) {
  const items = steps.map(({ label, effect, command, plan, edit }, index) => ({
    key: label,
    template: "next-step",
    draw: (/** @type {HTMLElement} */ element) => {
      const button = find("button", HTMLButtonElement, element);
      fill(element, { label, effect });
      Object.assign(button, { type: command ? "button" : "submit", className: index ? "" : "primary" });
      button.dataset.command = command;
      Object.assign(find("form", HTMLFormElement, element), { action: plan || edit, method: edit ? "get" : "post" });
      find("input", HTMLInputElement, element).disabled = Boolean(edit); // keeps the CSRF token out of the address
    },
  }));
  reconcile(find("#next-steps", HTMLElement), items);
}

addEventListener("click", ({ target }) => {
  if (target instanceof Element && (target.closest("button") || !menu?.contains(target))) menu?.removeAttribute("open");
});
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !menu?.hasAttribute("open")) return;
  menu.removeAttribute("open");
  find("summary", HTMLElement, menu).focus();
});
