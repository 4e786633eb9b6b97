// A group's own page: its size, its members, its batches, and what asked it to scale.

import { byId, fill, reconcile } from "./dom.js";
import { drawSizes } from "./size-chart.js";
import { offer } from "./stack-commands.js";
import { APPLYING, unfinished } from "./stack-waits.js";
import { drawSizing, drawStanding } from "./standing.js";
import { drawIcon, isBusy, statusLabel } from "./status.js";
import { drawTime } from "./time.js";
import { count, plural } from "./words.js";

const MOST_CELLS = 300;
const MOST_BATCHES = 12;
const NAMES_LISTED = 6;
const RESULTS = { complete: "complete", failed: "failed", "": "in_progress" };

export class GroupView {
  #chosen = null;

  constructor(state) {
    this.state = state;
  }

  draw(group, scaling) {
    drawSizing(byId("sizing"), this.state, group);
    this.#drawMembers(group);
    this.#drawBatches(group);
    this.#drawPolicies(group);
    byId("chart").hidden = !scaling?.sizes.length;
    byId("scaling-card").hidden = !scaling;
    if (scaling?.sizes.length) drawSizes(byId("chart"), scaling.sizes);
    if (scaling) drawRequests(scaling);
  }

  #drawMembers(group) {
    const { state } = this;
    const all = state.mostUrgentFirst(state.inside(group));
    const shown = all.slice(0, MOST_CELLS);
    const chosen = all.find((member) => member.id === this.#chosen) ?? all[0];
    const cell = (member) => ({
      key: member.id,
      template: "member-cell",
      draw: (element) => {
        const input = element.querySelector("input");
        element.className = `cell ${state.worst(member)}`;
        element.title = input.ariaLabel = `${member.name}: ${statusLabel(member)}`;
        drawIcon(element, state.worst(member));
        input.checked = member === chosen;
        input.onchange = () => {
          this.#chosen = member.id;
          this.#drawMembers(group);
        };
      },
    });
    reconcile(byId("members"), shown.map(cell));
    const rest = all.length - shown.length;
    const note = rest && !state.isPartial ? `${count(rest)} more are not drawn. Failures come first.` : "";
    fill(byId("members-card"), { note: all.length || state.isPartial ? note : "It has no members." });

    const panel = byId("member");
    panel.hidden = !chosen;
    if (!chosen) return;
    panel.dataset.id = chosen.id;
    fill(panel, { name: chosen.name });
    panel.querySelector("a").href = state.link(chosen);
    drawStanding(panel, state, chosen);
    const isAtRest = !isBusy(state.stack) && !isBusy(group) && chosen.role === "current";
    offer(panel, state, "replace", isAtRest && chosen.action !== "INIT");
  }

  #drawBatches(group) {
    const left = this.state.derive(unfinished);
    // Members keep their numbers, which mean nothing to a later suspend, check or delete.
    const members = APPLYING.includes(group.action) ? this.state.inside(group).filter((member) => member.batch) : [];
    const batches = [...Map.groupBy(members, (member) => member.batch)].sort(([a], [b]) => a - b);
    const standing = (rows) => {
      const touched = rows.filter((row) => row.command === group.command);
      if (touched.some((row) => row.state === "FAILED")) return ["failed", "Failed"];
      if (touched.some(isBusy)) return ["in_progress", "Under way"];
      if (touched.length || !isBusy(group) && group.state !== "FAILED") return ["complete", "Done"];
      return ["pending", rows.some((row) => left.has(row.id)) ? "Waiting" : "Not started"];
    };
    const next = batches.findIndex(([, rows]) => standing(rows)[0] !== "complete");
    const first = Math.max(0, Math.min(next - 2, batches.length - MOST_BATCHES));
    const item = ([number, rows]) => ({
      key: number,
      template: "batch",
      draw: (element) => {
        const [condition, label] = standing(rows);
        const names = [...new Set(rows.map((row) => row.name))];
        const who = names.length > NAMES_LISTED ? plural(names.length, "member") : names.join(", ");
        element.className = condition;
        drawIcon(element, condition);
        fill(element, { number: `Batch ${count(number)}`, label, who });
      },
    });
    byId("batches-card").hidden = batches.length === 0;
    fill(byId("batches-card"), { total: `${count(batches.length)} in all` });
    reconcile(byId("batches"), batches.slice(first, first + MOST_BATCHES).map(item));
  }

  #drawPolicies(group) {
    const { state } = this;
    const policies = [...state.resources.values()].filter((row) => row.policy?.group === group.physical_id);
    const item = (policy) => ({
      key: policy.id,
      template: "policy",
      draw: (element) => {
        Object.assign(element.dataset, { id: policy.id, name: policy.name });
        fill(element, { name: policy.name, effect: policy.policy.effect });
        element.querySelector("a").href = state.link(policy);
        for (const command of ["signal", "webhook"]) offer(element, state, command, true);
      },
    });
    reconcile(byId("policies"), policies.sort((a, b) => a.position - b.position).map(item));
  }
}

function drawRequests({ requests, has_more }) {
  const item = ({ key, time, what, by, result, outcome }) => ({
    key,
    template: "request",
    draw: (row) => {
      const condition = RESULTS[result] ?? "suspended";
      fill(row, { what, by: by && `by ${by}`, outcome });
      row.querySelector(".badge").className = `badge ${condition === "suspended" ? "pending" : condition}`;
      drawIcon(row, condition);
      drawTime(row.querySelector("time"), time);
    },
  });
  reconcile(byId("requests"), requests.map(item));
  byId("requests").closest("table").hidden = requests.length === 0;
  const note = has_more ? "Older ones are among the stack's events." : "";
  fill(byId("scaling-card"), { note: requests.length ? note : "Nothing has asked it to scale yet." });
}
