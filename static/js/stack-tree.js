// The nested tree, as the rows of one table. However large it is, only so many are drawn.

import { fill, reconcile, setText } from "./dom.js";
import { unfinished } from "./stack-waits.js";
import { drawSizing, drawStanding } from "./standing.js";
import { describeHealth, isBusy } from "./status.js";
import { elapsed } from "./time.js";

const PAGE = 50;
const MOST_ROWS = 250;
const MOST_OPEN_MEMBERS = 8;
const ROLES = { incoming: "Replacement", retired: "To be deleted" };

export class StackTree {
  #isOpen = new Map();
  #shown = new Map();
  #mostRows = MOST_ROWS;
  #matching = null;

  /** `filter` is the form that narrows it. */
  constructor(body, filter, state) {
    Object.assign(this, { body, filter, state });
    filter.addEventListener("input", () => this.draw(this.stackId));
    filter.addEventListener("submit", (event) => event.preventDefault());
  }

  draw(stackId) {
    this.stackId = stackId;
    this.#matching = this.#match();
    const items = [];
    for (const item of this.#itemsOf(stackId, 0)) {
      if (items.push(item) < this.#mostRows) continue;
      items.push(this.#more("all", 0, "There is more below. Search, or fold what you do not need.", () => (this.#mostRows *= 2)));
      break;
    }
    reconcile(this.body, items);
  }

  /** The resources that the filter asks for, with those that hold them. Null if it asks for all. */
  #match() {
    const { state } = this;
    const text = this.filter.elements.search.value.trim().toLowerCase();
    const condition = this.filter.elements.condition.value;
    if (!text && !condition) return null;
    const has = (row) => (condition === "unfinished" ? state.derive(unfinished).has(row.id) : row.condition === condition);
    const says = (row) => [row.name, row.type_name, row.physical_id, row.reason].some((it) => it.toLowerCase().includes(text));
    const rows = [...state.resources.values()].filter((row) => (!condition || has(row)) && says(row));
    return new Set(rows.flatMap((row) => state.lineage(row)));
  }

  *#itemsOf(stackId, depth, isGroup = false) {
    const { state } = this;
    const all = state.of(stackId).filter((row) => this.#matching?.has(row) ?? true);
    const shown = this.#shown.get(stackId) ?? PAGE;
    const resources = all.length > shown ? state.mostUrgentFirst(all) : isGroup ? failuresFirst(state, all) : all;

    if (!all.length && (this.#matching ? !depth : !isGroup && !state.isPartial)) {
      const text = this.#matching ? "No resource matches." : isBusy(state.stack) ? "Nothing has started yet." : "No resources.";
      yield item("empty-row", stackId, depth, (row) => fill(row, { text }));
    }
    for (const resource of resources.slice(0, shown)) {
      const isCrowded = isGroup && all.length > MOST_OPEN_MEMBERS;
      const isOpen = this.#isOpen.get(resource.id) ?? (!isCrowded || Boolean(this.#matching) || state.isTroubled(resource));
      yield item("resource-row", resource.id, depth, (row) => this.#drawResource(row, resource, isOpen));
      if (!resource.is_nested || !resource.physical_id) continue;
      if (resource.is_group) yield item("group-row", resource.id, depth + 1, (row) => drawSizing(row, state, resource));
      if (isOpen) yield* this.#itemsOf(resource.physical_id, depth + 1, resource.is_group);
    }
    if (all.length > shown && !state.isPartial) {
      const text = `Not shown: ${describeHealth(state.tally(resources.slice(shown)))}`;
      yield this.#more(stackId, depth, text, () => {
        this.#shown.set(stackId, shown * 2);
        this.#mostRows += shown;
      });
    }
  }

  #more(id, depth, text, widen) {
    return item("more-row", id, depth, (row) => {
      fill(row, { text });
      row.querySelector("button").onclick = () => {
        widen();
        this.draw(this.stackId);
      };
    });
  }

  #drawResource(row, resource, isOpen) {
    const { state } = this;
    const { id, name, physical_id, policy } = resource;
    const role = ROLES[resource.role] ?? (resource.external ? "External" : "");
    fill(row, { name, role, type: resource.type_name, id: physical_id });
    Object.assign(row.dataset, { id, name, condition: resource.condition });
    row.classList.toggle("nested", resource.is_nested);
    row.classList.toggle("followed", resource.is_secondary_failure);
    row.querySelector(".name").href = state.link(resource);
    row.querySelector(".id").title = physical_id;
    row.querySelector(".id").hidden = Boolean(policy && row.querySelector("[data-command=webhook]"));
    setText(row.querySelector(".elapsed"), state.isTimed(resource) ? elapsed(resource) : "");
    drawStanding(row, state, resource);

    const fold = row.querySelector(".fold");
    fold.ariaLabel = `What ${name} holds`;
    fold.ariaExpanded = isOpen;
    fold.onclick = () => {
      this.#isOpen.set(id, !isOpen);
      this.draw(this.stackId);
    };
  }
}

function item(template, id, depth, draw) {
  return {
    key: `${template} ${id}`,
    template,
    draw: (row) => {
      row.dataset.depth = depth;
      row.style.setProperty("--depth", depth);
      draw(row);
    },
  };
}

/** In a short list, members keep their places while they merely work. */
const failuresFirst = (state, resources) => resources.toSorted((a, b) => state.isTroubled(b) - state.isTroubled(a));
