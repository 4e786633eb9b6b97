// What needs attention: the stack's conditions, as the list of stacks and the API have them.

/** @import { StackState } from "./stack-state.js" */
/** @typedef {Record<"code" | "title" | "tone" | "message" | "since" | "resource", string> & {until: string | null}} Condition */

import { fill, reconcile } from "./dom.js";
import { find } from "./find.js";
import { StackCause } from "./stack-cause.js";
import { drawIcon } from "./status.js";
import { drawTime, now } from "./time.js";

export class StackConditions {
  #expiry = 0;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
    this.cause = new StackCause(redraw);
  }

  /**
   * @param {StackState} state
   * @param {Condition[]} conditions
   */
  draw(state, conditions) {
    const timeLeft = (/** @type {Condition} */ { until }) => (until ? Date.parse(until) - now() : Infinity);
    const inForce = conditions.filter((each) => timeLeft(each) > 0);
    const soonest = Math.min(...inForce.map(timeLeft));
    clearTimeout(this.#expiry);
    if (soonest < Infinity) this.#expiry = setTimeout(this.redraw, soonest);

    // A failure is told in full, with its cause, so the list leaves it out.
    const failure = inForce.find(({ code }) => ["failed", "rolled_back"].includes(code));
    this.cause.draw(state, failure);
    const item = (/** @type {Condition} */ { code, title, tone, message, since, resource }) => ({
      key: code,
      template: "condition",
      draw: (/** @type {HTMLElement} */ element) => {
        const link = find("a", HTMLAnchorElement, element);
        fill(element, { title, message });
        if (resource) link.href = state.link({ id: resource });
        else link.removeAttribute("href");
        find(".badge", HTMLElement, element).className = `badge ${tone}`;
        drawIcon(element, tone);
        drawTime(element.querySelector("time"), since);
      },
    });
    reconcile(find("#conditions", HTMLElement), inForce.filter((each) => each !== failure).map(item));
    const panel = find("#attention", HTMLElement);
    panel.hidden = !panel.querySelector("#cause:not([hidden]), #conditions li, #next-steps li");
    panel.dataset.tone = inForce[0]?.tone ?? (find("#cause", HTMLElement).hidden ? "" : "failed");
  }
}
