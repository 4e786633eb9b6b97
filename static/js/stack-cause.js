// Why it failed: the first real failure, and where it is written.

import { byId, fill, reconcile } from "./dom.js";
import { Facts } from "./facts.js";
import { drawIcon, isBusy, statusLabel } from "./status.js";
import { drawTime } from "./time.js";
import { plural } from "./words.js";

const OTHERS_LISTED = 5;

export class StackCause {
  #facts;

  constructor(redraw) {
    this.#facts = new Facts(redraw);
  }

  /** `condition` is the stack's `failed` or `rolled_back`, if it has either. */
  draw(state, condition) {
    const { stack } = state;
    const { cause } = stack;
    const hasEndedBadly = stack.has_ended_badly;
    const panel = byId("cause");
    panel.hidden = !(hasEndedBadly || cause || condition);
    if (panel.hidden) return;

    const culprit = state.resources.get(cause?.resource);
    const path = culprit ? state.path(culprit) : cause?.path;
    const title = hasEndedBadly ? statusLabel(stack) : (condition?.title ?? "Something has failed");
    const tone = condition?.tone ?? "failed";
    const words = condition?.message ?? cause?.reason ?? stack.reason;
    fill(panel, { title, path, words: words.startsWith(`${path}: `) ? words.slice(path.length + 2) : words });
    panel.className = `cause ${tone}`;
    drawIcon(panel, tone);
    panel.querySelector(".since").hidden = !condition;
    if (condition) drawTime(panel.querySelector("time"), condition.since);
    if (cause) panel.querySelector("[data-slot=path]").href = state.link({ id: cause.resource });
    const facts = cause && this.#facts.of(state.link({ id: cause.resource }), cause.reason);
    drawOrigin(panel.querySelector(".origin"), facts?.origin);
    drawOthers(state, culprit);
  }
}

export function drawOrigin(element, origin) {
  element.hidden = !origin;
  if (origin) fill(element, { place: origin.place, source: origin.text });
}

function drawOthers(state, culprit) {
  const rows = [...state.resources.values()].filter((row) => row !== culprit);
  const own = rows.filter((row) => row.state === "FAILED" && !row.is_secondary_failure);
  own.sort((a, b) => a.position - b.position);
  const item = (row) => ({
    key: row.id,
    template: "other-failure",
    draw: (element) => {
      fill(element, { other: state.path(row), why: row.reason });
      element.querySelector("a").href = state.link(row);
    },
  });
  byId("others").hidden = own.length === 0;
  fill(byId("others"), { "how-many": `${plural(own.length, "other resource")} failed too` });
  reconcile(byId("others").querySelector("ul"), own.slice(0, OTHERS_LISTED).map(item));

  // A group or a nested stack fails with what it holds, so it is no further casualty.
  const followed = rows.filter((row) => row.is_secondary_failure && !row.is_nested).length;
  const unstarted = isBusy(state.stack) ? 0 : rows.filter((row) => row.action === "INIT").length;
  const parts = [followed && `${plural(followed, "other resource")} could not finish`, unstarted && `${plural(unstarted, "resource")} never started`];
  const text = parts.filter(Boolean).join(" and ");
  fill(byId("cause"), { followers: text && !state.isPartial ? `Because of this, ${text}.` : "" });
}
