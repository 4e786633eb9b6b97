import { byId, fill } from "./dom.js";
import { drawDifferences, drawWaivers } from "./drift-tables.js";
import { Facts } from "./facts.js";
import { Operations } from "./operations.js";
import { drawOrigin } from "./stack-cause.js";
import { goLive } from "./stack-live.js";
import { drawList } from "./stack-panels.js";
import { StackState } from "./stack-state.js";
import { StackTree } from "./stack-tree.js";
import { drawStanding } from "./standing.js";
import { statusLabel } from "./status.js";

const { id, stack: stackId, name } = byId("resource").dataset;
const state = new StackState();
const facts = new Facts(() => redraw());
const operations = new Operations(() => redraw(), { filter: { resource: id }, count: 10, startOpen: true });
const tree = new StackTree(byId("tree"), byId("tree-filter"), state);
// Only a group's page loads the chart library.
const group = byId("group") && new (await import("./group-view.js")).GroupView(state, () => redraw());

function drawSuccessor(resource) {
  const heir = state.of(stackId).find((row) => row.name === name && row.role === "current" && row.id !== id);
  const isOver = !resource || resource.role === "retired";
  byId("gone").hidden = !isOver;
  fill(byId("gone"), { fate: resource ? "This resource is to be deleted." : "This resource has been deleted." });
  Object.assign(byId("gone").querySelector("a"), { hidden: !heir, href: heir ? state.link(heir) : "" });
}

function drawDrift(resource) {
  const shown = resource ? [resource] : [];
  const differences = drawDifferences(byId("drift-rows"), state, shown);
  const waivers = drawWaivers(byId("waiver-rows"), state, shown);
  byId("differences-card").hidden = !(differences || waivers);
  byId("drift-table").hidden = !differences;
  byId("waivers").hidden = !waivers;
  fill(byId("waivers"), { waivers: "Accepted or ignored" });
}

function drawFacts({ origin, properties, attributes }, resource) {
  drawOrigin(byId("origin"), origin && { ...origin, text: resource?.state === "FAILED" ? origin.text : "" });
  for (const [list, values] of Object.entries({ properties, attributes })) {
    const given = Object.entries(values).filter(([, value]) => value !== null);
    drawList(list, given.map(([key, value]) => [key, { value }]));
  }
}

const redraw = goLive(state, () => {
  const resource = state.resources.get(id);
  const known = facts.of(state.link({ id }), state.sequence);
  document.title = `${name} · ${resource ? statusLabel(resource) : "Deleted"} · Hearth`;
  byId("standing").hidden = !resource;
  if (resource) {
    drawStanding(byId("resource"), state, resource);
    fill(byId("resource"), { id: resource.physical_id });
  }
  drawSuccessor(resource);
  drawDrift(resource);
  operations.draw(state.sequence);
  if (known) drawFacts(known, resource);
  byId("holds").hidden = !resource?.is_nested || resource.is_group;
  if (group) group.draw(resource);
  else if (resource?.is_nested) tree.draw(resource.physical_id);
});
