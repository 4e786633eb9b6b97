// How far the canary of the running update has come.

/** @import { Canary, Row } from "./group-types.js" */
/** @import { StackState } from "./stack-state.js" */

import { fill, reconcile } from "./dom.js";
import { find } from "./find.js";
import { offerApproval } from "./standing.js";
import { drawIcon, isBusy } from "./status.js";
import { duration, now } from "./time.js";

/**
 * A canary that failed stays on the page until the stack's next operation.
 * @param {StackState} state
 * @param {Row} group
 */
export function drawCanary(state, group) {
  const card = find("#canary", HTMLElement);
  const stack = /** @type {{command: number, state: string, reason: string}} */ (/** @type {unknown} */ (state.stack));
  const canary = group.group_state?.canary;
  card.hidden = !(canary && canary.command === stack.command && (isBusy(stack) || canary.has_failed));
  if (!canary || card.hidden) return;

  const steps = stepsOf(canary, group);
  const current = steps.findIndex(({ isDone }) => !isDone);
  const standing = canary.has_failed ? "failed" : "in_progress";
  const items = steps.map(({ label, isDone }, index) => ({
    key: index,
    template: "canary-step",
    draw: (/** @type {HTMLElement} */ element) => {
      const condition = isDone ? "complete" : index === current ? standing : "pending";
      fill(element, { label });
      element.ariaCurrent = index === current ? "step" : null;
      find(".badge", HTMLElement, element).className = `badge ${condition}`;
      drawIcon(element, condition);
    },
  }));
  reconcile(find("#canary-steps", HTMLElement), items);
  const untouched = canary.has_passed ? "" : "No other member changes until the canary has passed.";
  fill(card, { note: canary.has_failed ? stack.reason : untouched });
  card.dataset.id = group.id;
  offerApproval(card, state, group);
}

/**
 * @param {Canary} canary
 * @param {Row} group
 */
function stepsOf({ baking_since, awaits_approval, has_passed, has_failed }, { wait }) {
  const isBaked = awaits_approval || has_passed;
  const left = baking_since && !isBaked && !has_failed ? Date.parse(wait?.until ?? "") - now() : 0;
  return [
    { label: "Start and become healthy", isDone: baking_since },
    { label: left > 0 ? `Bake, ${duration(left)} left` : "Bake", isDone: isBaked },
    ...(awaits_approval ? [{ label: "Approval", isDone: has_passed }] : []),
    { label: "Roll out", isDone: false },
  ];
}
