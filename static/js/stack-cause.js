// Why it failed: the first real failure, where it is written, and what to do about it.

import { byId, fill, reconcile } from "./dom.js";
import { Facts } from "./facts.js";
import { isBusy, statusLabel } from "./status.js";
import { plural } from "./words.js";

const OTHERS_LISTED = 5;
const OWN_BUTTONS = { DELETE: "Delete", SUSPEND: "Suspend", RESUME: "Resume" };

export class StackCause {
  #facts;

  constructor(redraw) {
    this.#facts = new Facts(redraw);
  }

  draw(state) {
    const { stack } = state;
    const { cause } = stack;
    const hasEndedBadly = stack.has_ended_badly;
    const panel = byId("cause");
    panel.hidden = !(hasEndedBadly || cause);
    if (panel.hidden) return;

    const culprit = state.resources.get(cause?.resource);
    const path = culprit ? state.path(culprit) : cause?.path;
    const title = hasEndedBadly ? statusLabel(stack) : isBusy(stack) ? "Something has failed" : "A resource has failed";
    fill(panel, { title, path, words: cause?.reason ?? stack.reason });
    if (cause) panel.querySelector("[data-slot=path]").href = state.link({ id: cause.resource });
    const facts = cause && this.#facts.of(state.link({ id: cause.resource }), cause.reason);
    drawOrigin(panel.querySelector(".origin"), facts?.origin);
    drawOthers(state, culprit);
    drawNextSteps(stack);
  }
}

export function drawOrigin(element, origin) {
  element.hidden = !origin;
  if (origin) fill(element, { place: `${origin.file}, line ${origin.line}`, source: origin.text });
}

function drawOthers(state, culprit) {
  const rows = [...state.resources.values()].filter((row) => row !== culprit);
  const own = rows.filter((row) => row.state === "FAILED" && !row.followed);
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

  const followed = rows.filter((row) => row.followed).length;
  const unstarted = isBusy(state.stack) ? 0 : rows.filter((row) => row.action === "INIT").length;
  const parts = [followed && `${plural(followed, "other resource")} could not finish`, unstarted && `${plural(unstarted, "resource")} never started`];
  const text = parts.filter(Boolean).join(" and ");
  fill(byId("cause"), { followers: text && !state.isPartial ? `Because of this, ${text}.` : "" });
}

function drawNextSteps(stack) {
  if (!byId("next-steps")) return; // a reader has none
  const ownButton = stack.state === "FAILED" && OWN_BUTTONS[stack.action];
  fill(byId("cause"), { advice: ownButton ? `Once that is put right, press ${ownButton} again.` : "" });
  byId("next-steps").hidden = Boolean(ownButton || isBusy(stack) || stack.obstacles.update);
  byId("go-back").hidden = !stack.way_back;
  byId("go-back").action = `/stacks/${stack.id}/revisions/${stack.way_back}/`;
  fill(byId("go-back"), { revision: `Roll back to revision ${stack.way_back}` });
}
