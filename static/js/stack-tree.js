// The nested tree, as the rows of one table.

import { fill, reconcile, setText } from "./dom.js";
import { drawObstacle } from "./stack-commands.js";
import { count, describeHealth, drawBadge, drawHealth } from "./status.js";
import { duration, elapsed, now } from "./time.js";

const PAGE = 50;
const ROLES = { incoming: "Replacement", retired: "To be deleted" };

export class StackTree {
  #folded = new Set();
  #shown = new Map();

  constructor(body, state) {
    this.body = body;
    this.state = state;
  }

  draw() {
    const items = [...this.#itemsOf(this.state.stack.id, 0, this.state.byStack())];
    reconcile(this.body, items);
  }

  *#itemsOf(stackId, depth, byStack, isGroup = false) {
    const item = (template, id, draw) => ({
      key: `${template} ${id}`,
      template,
      draw: (row) => {
        row.dataset.depth = depth;
        row.style.setProperty("--depth", depth);
        draw(row);
      },
    });
    const resources = byStack.get(stackId) ?? [];
    const shown = this.#shown.get(stackId) ?? PAGE;
    resources.sort(isGroup || resources.length > shown ? failuresFirst : oldestFirst);

    if (!resources.length && !isGroup) yield item("empty-row", stackId, () => {});
    for (const resource of resources.slice(0, shown)) {
      yield item("resource-row", resource.id, (row) => this.#drawResource(row, resource));
      if (!resource.is_nested || !resource.physical_id) continue;
      if (resource.sizing) {
        const members = byStack.get(resource.physical_id) ?? [];
        yield item("group-row", resource.id, (row) => this.#drawGroup(row, resource, members, depth));
      }
      if (!this.#folded.has(resource.id)) {
        yield* this.#itemsOf(resource.physical_id, depth + 1, byStack, Boolean(resource.sizing));
      }
    }
    if (resources.length > shown) {
      yield item("more-row", stackId, (row) => {
        fill(row, { text: `Not shown: ${describeHealth(tally(resources.slice(shown)))}` });
        row.querySelector("button").onclick = () => {
          this.#shown.set(stackId, shown * 2);
          this.draw();
        };
      });
    }
  }

  #drawResource(row, resource) {
    const { id, name, physical_id, policy } = resource;
    const pause = resource.paused_at && `Paused at its ${resource.paused_at} hook`;
    const reason = pause || resource.reason || policy?.effect || "";
    const role = ROLES[resource.role] ?? (resource.external ? "External" : "");
    fill(row, { name, reason, role, type: resource.type_name, id: physical_id });
    Object.assign(row.dataset, { id, name, condition: resource.condition });
    row.classList.toggle("nested", resource.is_nested);
    row.querySelector(".id").title = physical_id;
    row.querySelector(".reason").title = reason;
    drawBadge(row.querySelector(".badge"), resource);
    setText(row.querySelector(".elapsed"), elapsed(resource));
    this.#offer(row, "signal", policy);
    const hasWebhook = this.#offer(row, "webhook", policy) && policy;
    row.querySelector(".id").hidden = Boolean(hasWebhook);
    this.#offer(row, "unhook", pause);
    const isAtRest = this.state.stack.state !== "IN_PROGRESS" && resource.role === "current";
    const isMarkable = resource.condemned || (resource.condition === "complete" && !policy);
    const mark = this.#offer(row, "mark", isAtRest && isMarkable);
    if (mark) setText(mark, resource.condemned ? "Mark healthy" : "Mark unhealthy");

    const fold = row.querySelector(".fold");
    fold.ariaLabel = `What ${name} holds`;
    fold.ariaExpanded = !this.#folded.has(id);
    fold.onclick = () => {
      if (!this.#folded.delete(id)) this.#folded.add(id);
      this.draw();
    };
  }

  #drawGroup(row, group, members, depth) {
    const { min, size, max } = group.sizing;
    const cooldown = Date.parse(group.cooldown_until) - now();
    Object.assign(row.dataset, { id: group.id, name: group.name });
    row.style.setProperty("--depth", depth + 1);
    fill(row, { min: count(min), size: count(size), max: count(max) });
    drawHealth(row.querySelector(".health"), tally(members));
    setText(row.querySelector(".cooldown"), cooldown > 0 ? `Cooling down for ${duration(cooldown)}` : "");
    this.#offer(row, "resize", true);
  }

  #offer(row, command, applies) {
    const button = row.querySelector(`[data-command="${command}"]`);
    if (!button) return; // a reader has none
    button.hidden = !applies;
    drawObstacle(button, this.state.stack);
    return button;
  }
}

function tally(resources) {
  const counts = {};
  for (const { condition } of resources) counts[condition] = (counts[condition] ?? 0) + 1;
  return counts;
}

const hasFailed = (resource) => resource.condition === "failed";
const oldestFirst = (a, b) => a.position - b.position || (a.id < b.id ? -1 : 1);
const failuresFirst = (a, b) => hasFailed(b) - hasFailed(a) || oldestFirst(a, b);
