// A group's members, as a table. Those that need attention come first, and only some are drawn.

/** @import { Canary, Row, Scaling } from "./group-types.js" */
/** @import { StackState } from "./stack-state.js" */
/** @typedef {{condition: string, health: string, reason?: string}} Health */
/** @typedef {Health & {row: Row, zone: string, definition: string}} Member */

import { fill, reconcile, setText } from "./dom.js";
import { find } from "./find.js";
import { offer } from "./stack-commands.js";
import { describeWait } from "./stack-waits.js";
import { drawIcon, isBusy, statusLabel } from "./status.js";
import { now } from "./time.js";
import { count } from "./words.js";

const FIRST_SHOWN = 50;
const URGENT = ["failed", "drifted"];
/** @type {[string, number][]} */
const UNITS = [["d", 86400], ["h", 3600], ["min", 60]];

export class MemberTable {
  #shown = FIRST_SHOWN;
  #search = find("#member-search", HTMLInputElement);
  #more = find("#more-members", HTMLButtonElement);

  /**
   * @param {StackState} state
   * @param {() => void} redraw
   */
  constructor(state, redraw) {
    this.state = state;
    this.#search.oninput = redraw;
    this.#more.onclick = () => {
      this.#shown *= 2;
      redraw();
    };
  }

  /**
   * @param {Row} group
   * @param {Scaling | null} scaling
   */
  draw(group, scaling) {
    const { state } = this;
    const checks = { healthy: new Set(scaling?.healthy), down: new Set(group.group_state?.assessment?.down), canary: group.group_state?.canary };
    /** @type {Member[]} */
    const all = state.inside(group).map((/** @type {Row} */ row) => ({
      row,
      zone: row.member_state?.zone ?? "",
      definition: definitionOf(row, scaling),
      ...healthOf(state, row, checks),
    }));
    const words = this.#search.value.toLowerCase().split(/\s+/);
    const matching = all.filter((member) => {
      const text = [member.row.name, member.zone, member.definition, member.health, protection(member.row)];
      return words.every((word) => text.join(" ").toLowerCase().includes(word));
    });
    // In a short table, members keep their places while they merely work, so a click hits its aim.
    const first = matching.length > this.#shown ? [...URGENT, "in_progress"] : URGENT;
    const rank = (/** @type {Member} */ { condition }) => [...first, condition].indexOf(condition);
    const shown = matching.sort((a, b) => rank(a) - rank(b)).slice(0, this.#shown);
    const item = (/** @type {Member} */ member) => ({
      key: member.row.id,
      template: "member",
      draw: (/** @type {HTMLElement} */ element) => drawMember(element, state, group, member),
    });
    reconcile(find("#members", HTMLElement), shown.map(item));

    const table = find("table.members", HTMLElement);
    table.hidden = shown.length === 0;
    table.classList.toggle("has-zones", all.some(({ zone }) => zone));
    table.classList.toggle("scales", Boolean(group.sizing));
    const rest = matching.length - shown.length;
    const empty = all.length ? "No member matches." : "It has no members.";
    const note = rest ? `${count(rest)} more are not shown. Failures come first.` : shown.length ? "" : empty;
    fill(find("#members-card", HTMLElement), { note: state.isPartial ? "" : note });
    this.#more.hidden = !rest;
  }
}

/**
 * @param {HTMLElement} element
 * @param {StackState} state
 * @param {Row} group
 * @param {Member} member
 */
function drawMember(element, state, group, { row, zone, definition, condition, health, reason }) {
  Object.assign(element.dataset, { id: row.id, definition });
  fill(element, { name: row.name, protected: protection(row), zone, age: age(row), definition, health, reason });
  find("a", HTMLAnchorElement, element).href = state.link(row);
  find(".badge", HTMLElement, element).className = `badge ${condition}`;
  drawIcon(element, condition);

  const stays = row.role === "current" && definition !== "canary" && !row.member_state?.is_named;
  const protect = offer(element, state, "protect", group.sizing && stays);
  if (protect) setText(protect, protection(row) ? "Unprotect" : "Protect");
  offer(element, state, "remove", group.sizing && stays);
  offer(element, state, "unhook", row.paused_at && row.paused_at !== "approval");
  const replace = offer(element, state, "replace", stays && row.action !== "INIT");
  if (replace && (isBusy(state.stack) || isBusy(group))) {
    Object.assign(replace, { disabled: true, title: "Wait until the running work ends." });
  }
}

/** @param {Row} row */
const protection = (row) => (row.member_state?.is_protected ? "Protected" : "");

/** @param {Row} row */
function age({ created_at }) {
  if (!created_at) return "";
  const seconds = Math.max(0, now() - Date.parse(created_at)) / 1000;
  const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? ["s", 1];
  return `${Math.floor(seconds / length)} ${unit}`;
}

/**
 * A candidate has a definition that has not yet been rolled out to every member.
 * @param {Row} row
 * @param {Scaling | null} scaling
 */
function definitionOf(row, scaling) {
  if (row.member_state?.canary_of) return "canary";
  if (!scaling) return "";
  return row.revision > (scaling.stable_revision ?? Infinity) ? "candidate" : "stable";
}

/**
 * The most important thing that is known about a member, from the engine, the cloud or a check.
 * @param {StackState} state
 * @param {Row} row
 * @param {{healthy: Set<string>, down: Set<string>, canary?: Canary}} checks
 * @returns {Health}
 */
function healthOf(state, row, { healthy, down, canary }) {
  const parts = partsOf(state, row);
  const condition = state.worst(row);
  if (parts.some((part) => part.tainted) && !isBusy(row)) return { condition: "failed", health: "Marked unhealthy" };
  if (condition === "failed") {
    return { condition, health: "Failed", reason: parts.findLast((part) => part.state === "FAILED")?.reason };
  }
  if (parts.some((part) => part.drained_at)) {
    return { condition: isBusy(row) ? "in_progress" : "cut_short", health: isBusy(row) ? "Draining" : "Drained" };
  }
  if (row.paused_at) return { condition: "pending", health: "Paused", reason: describeWait(state, row)?.what };
  if (isBusy(row)) return { condition, health: row.action === "CREATE" ? "Starting" : statusLabel(row) };
  const drift = parts.find((part) => part.drift && !(part.action === "UPDATE" && part.state === "FAILED"))?.drift;
  if (drift) return { condition: "drifted", health: drift.summary };
  if (row.role === "retired") return { condition: "pending", health: "Leaving" };
  if (condition !== "complete") return { condition, health: condition === "suspended" ? "Suspended" : statusLabel(row) };
  if (down.has(row.name)) return { condition: "failed", health: "Down", reason: "It fails its health check." };
  if (canary?.baking_since && !canary.has_failed && row.member_state?.canary_of === canary.command) {
    return { condition, health: canary.has_passed || canary.awaits_approval ? "Passed" : "Baking" };
  }
  return { condition, health: healthy.has(row.name) ? "Healthy" : "Running" };
}

/**
 * The member's own row, and those inside it at any depth.
 * @param {StackState} state
 * @param {Row} row
 * @returns {Row[]}
 */
function partsOf(state, row) {
  /** @type {Row[]} */
  const inside = state.inside(row);
  return [row, ...inside.flatMap((part) => partsOf(state, part))];
}
