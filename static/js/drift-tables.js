// The differences of some resources, with the buttons that accept or ignore one, and what has been.

import { fill, reconcile, setText } from "./dom.js";
import { find } from "./find.js";
import { send } from "./stack-requests.js";
import { drawTime } from "./time.js";

/**
 * @typedef {{what: string, expected: string, actual: string, word?: string, is_repairable?: boolean}} Difference
 * @typedef {{what: string, by: string, at: string, difference?: Difference}} Waiver
 * @typedef {{status: string, since: string, differences: Difference[]}} Drift
 * @typedef {{id: string, is_group: boolean, drift: Drift | null, accepted?: Waiver[], ignored?: Waiver[]}} Resource
 * @typedef {{
 *   path(resource: Resource): string,
 *   link(resource: Resource): string,
 *   owner(resource: Resource): Resource | undefined,
 * }} State
 */

/**
 * @param {HTMLElement} body
 * @param {State} state
 * @param {Resource[]} resources
 */
export function drawDifferences(body, state, resources) {
  const rows = resources.flatMap((resource) =>
    (resource.drift?.differences ?? []).map((difference) => ({
      key: `${resource.id} ${difference.what}`,
      template: "drift-row",
      draw: (/** @type {HTMLElement} */ row) => drawDifference(row, state, resource, difference),
    })),
  );
  reconcile(body, rows);
  return rows.length;
}

/**
 * @param {HTMLElement} body
 * @param {State} state
 * @param {Resource[]} resources
 */
export function drawWaivers(body, state, resources) {
  const rows = resources.flatMap((resource) =>
    [...(resource.accepted ?? []), ...(resource.ignored ?? [])].map((waiver) => ({
      key: `${resource.id} ${waiver.what} ${Boolean(waiver.difference)}`,
      template: "waiver-row",
      draw: (/** @type {HTMLElement} */ row) => drawWaiver(row, state, resource, waiver),
    })),
  );
  reconcile(body, rows);
  return rows.length;
}

/**
 * @param {HTMLElement} row
 * @param {State} state
 * @param {Resource} resource
 * @param {Difference} difference
 */
function drawDifference(row, state, resource, difference) {
  const { what, expected, actual, word = "changed", is_repairable } = difference;
  const { status, since } = /** @type {Drift} */ (resource.drift);
  fill(row, { what, path: state.path(resource), word: word[0].toUpperCase() + word.slice(1) });
  find("a", HTMLAnchorElement, row).href = state.link(resource);
  drawTime(find("time", HTMLTimeElement, row), since);
  drawValue(find("[data-slot=expected]", HTMLElement, row), expected, actual);
  drawValue(find("[data-slot=actual]", HTMLElement, row), actual, expected);
  find(".unrepairable", HTMLElement, row).hidden = is_repairable !== false;
  const isLost = status === "absent" || status === "error";
  const isProperty = !isLost && what !== "status";
  const group = groupAround(state, resource);
  const fields = { resource: resource.id, what, enabled: "true" };
  offer(row, "accept", !isLost, () => send("accept", { ...fields, actual }));
  offer(row, "ignore", isProperty, () => send("ignore", fields));
  offer(row, "ignore-in-group", isProperty && Boolean(group), () => send("ignore", { ...fields, resource: group?.id ?? "" }));
}

/**
 * @param {HTMLElement} row
 * @param {State} state
 * @param {Resource} resource
 * @param {Waiver} waiver
 */
function drawWaiver(row, state, resource, { what, by, at, difference }) {
  const value = difference ? difference.actual : "Any value";
  fill(row, { what, by, value, path: state.path(resource), word: difference ? "Accepted" : "Ignored" });
  find("a", HTMLAnchorElement, row).href = state.link(resource);
  drawTime(find("time", HTMLTimeElement, row), at);
  offer(row, "undo", true, () => send(difference ? "accept" : "ignore", { resource: resource.id, what, enabled: "false" }));
}

/**
 * Shows a value line by line, and stresses the lines that the other value lacks.
 * @param {HTMLElement} holder
 * @param {string} value
 * @param {string} other
 */
function drawValue(holder, value, other) {
  const shared = new Set(value === other ? [] : other.split("\n"));
  const lines = value.split("\n").map((text, index) => ({
    key: index,
    template: "drift-line",
    draw(/** @type {HTMLElement} */ line) {
      setText(line, text);
      line.classList.toggle("differs", !shared.has(text));
    },
  }));
  reconcile(holder, lines);
}

/**
 * @param {HTMLElement} row
 * @param {string} name
 * @param {boolean} isOffered
 * @param {() => unknown} onclick
 */
function offer(row, name, isOffered, onclick) {
  const button = row.querySelector(`[data-waiver=${name}]`); // a reader has no buttons
  if (button) Object.assign(button, { hidden: !isOffered, onclick });
}

/**
 * @param {State} state
 * @param {Resource} resource
 * @returns {Resource | undefined}
 */
function groupAround(state, resource) {
  const owner = state.owner(resource);
  return !owner || owner.is_group ? owner : groupAround(state, owner);
}
