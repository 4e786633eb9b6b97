// Why a group has its size: its rules, the latest evaluation and the past decisions.

/** @import { Decision, Rule, Scaling } from "./group-types.js" */
/** @import { StackState } from "./stack-state.js" */

import { fill, reconcile } from "./dom.js";
import { find } from "./find.js";
import { drawIcon } from "./status.js";
import { drawTime } from "./time.js";

/** @type {Record<string, string>} */
const RESULTS = { complete: "complete", delivered: "complete", failed: "failed", "": "in_progress" };

/**
 * @param {StackState} state
 * @param {Scaling} scaling
 */
export function drawRules(state, { rules, explanation, evaluated_at, retry_at }) {
  const item = (/** @type {Rule} */ { id, moment, name, kind, effect, status, query }) => ({
    key: id,
    template: "rule",
    draw: (/** @type {HTMLElement} */ element) => {
      fill(element, { name, kind, effect, status, query, when: moment?.label });
      find("a", HTMLAnchorElement, element).href = state.link({ id });
      find(".moment", HTMLElement, element).hidden = !moment;
      if (moment) drawTime(element.querySelector("time"), moment.time);
    },
  });
  reconcile(find("#rules", HTMLElement), rules.map(item));
  find("#rules-card", HTMLElement).hidden = !document.querySelector("#rules-card li");

  const line = find("#explanation", HTMLElement);
  line.hidden = !(explanation && evaluated_at);
  fill(line, { because: explanation });
  if (evaluated_at) drawTime(line.querySelector("time"), evaluated_at);
  find("#next-try", HTMLElement).hidden = !retry_at;
  if (retry_at) drawTime(document.querySelector("#next-try time"), retry_at);
}

/** @param {Scaling} scaling */
export function drawDecisions({ decisions, has_more }) {
  const item = (/** @type {Decision} */ { key, time, what, why, by, result, outcome, cause }) => ({
    key,
    template: "decision",
    draw: (/** @type {HTMLElement} */ element) => {
      const condition = RESULTS[result] ?? "cut_short";
      fill(element, { what, why, by: by && `by ${by}`, outcome, cause });
      find(".badge", HTMLElement, element).className = `badge ${condition}`;
      drawIcon(element, condition);
      if (!element.isConnected) drawTime(element.querySelector("time"), time);
    },
  });
  reconcile(find("#decisions", HTMLElement), decisions.map(item));
  const note = has_more ? "Older ones are under Activity." : "";
  fill(find("#decisions-card", HTMLElement), { note: decisions.length ? note : "Nothing has asked it to scale yet." });
}
