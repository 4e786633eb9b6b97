// A group's own page: its size, its members, its batches, and what asked it to scale.

import { byId, fill, reconcile } from "./dom.js";
import { Facts } from "./facts.js";
import { drawCanary } from "./group-canary.js";
import { GroupChart } from "./group-chart.js";
import { MemberTable } from "./group-members.js";
import { Replay } from "./group-replay.js";
import { drawDecisions, drawRules } from "./group-rules.js";
import { offer } from "./stack-commands.js";
import { APPLYING, unfinished } from "./stack-waits.js";
import { drawSizing } from "./standing.js";
import { drawIcon, isBusy } from "./status.js";
import { count, plural } from "./words.js";

const MOST_BATCHES = 12;
const NAMES_LISTED = 6;
/** An evaluation that changes nothing sends nothing by the feed, so the page asks this often. */
const POLL = 2_000;

export class GroupView {
  #polls = 0;

  constructor(state, redraw) {
    this.state = state;
    this.facts = new Facts(redraw);
    this.members = new MemberTable(state, redraw);
    this.chart = new GroupChart(redraw);
    this.replay = new Replay(this.chart);
    setInterval(() => {
      this.#polls += 1;
      redraw();
    }, POLL);
  }

  draw(group) {
    const { state } = this;
    byId("group").hidden = !group;
    byId("group-side").hidden = byId("chart").hidden = !group?.sizing;
    if (!group) return;
    const link = state.link(group);
    const version = `${state.sequence} ${byId("rules").childElementCount && this.#polls}`;
    const scaling = group.sizing ? this.facts.of(link, version, "scaling/") : null;
    drawSizing(byId("sizing"), state, group);
    drawCanary(state, group);
    this.members.draw(group, scaling);
    this.#drawBatches(group);
    this.#drawPolicies(group);
    if (!scaling) return;
    drawRules(state, scaling);
    drawDecisions(scaling);
    this.chart.draw(link, `${state.sequence} ${scaling.evaluated_at}`);
    for (const part of document.querySelectorAll(".needs-target")) {
      part.hidden = !scaling.rules.some(({ kind }) => kind === "Target");
    }
    // The sandbox's traffic does not reach a Prometheus that was added as a source.
    byId("traffic")?.toggleAttribute("hidden", !scaling.rules.some(({ reads_the_cloud }) => reads_the_cloud));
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
