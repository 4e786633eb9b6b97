import { byId, fill, reconcile, setText } from "./dom.js";
import { Operations } from "./operations.js";
import { drawActions } from "./stack-actions.js";
import { StackConditions } from "./stack-conditions.js";
import { drawDrift } from "./stack-drift.js";
import { StackGraph } from "./stack-graph.js";
import { goLive } from "./stack-live.js";
import { drawValues } from "./stack-panels.js";
import { StackState } from "./stack-state.js";
import { drawTimeline } from "./stack-timeline.js";
import { StackTree } from "./stack-tree.js";
import { progress } from "./stack-waits.js";
import { drawBadge, drawHealth, isBusy, statusLabel } from "./status.js";
import { duration, elapsed, now } from "./time.js";
import { count } from "./words.js";

const state = new StackState();
const tree = new StackTree(byId("tree"), byId("tree-filter"), state);
const graph = new StackGraph(state);
const conditions = new StackConditions(() => redraw());
const operations = new Operations(() => redraw(), { count: 10 });
const views = {
  tree: () => tree.draw(state.stack.id),
  timeline: () => drawTimeline(state),
  graph: () => graph.draw(),
};

function drawHeading({ stack }) {
  document.title = `${stack.name} · ${statusLabel(stack)} · Hearth`;
  drawBadge(byId("status"), stack);
  drawHealth(byId("stack-health"), stack.health);
  setText(byId("description"), stack.description);
  reconcile(byId("tags"), stack.tags.map((key) => ({ key, template: "tag", draw: (tag) => setText(tag, key) })));
}

function drawProgress({ stack, isPartial }) {
  const panel = byId("progress");
  panel.hidden = !isBusy(stack) || isPartial;
  if (panel.hidden) return;
  const { done, total } = state.derive(progress);
  Object.assign(panel.querySelector("progress"), { max: total || 1, value: done });
  const deadline = stack.deadline && `deadline in ${duration(Date.parse(stack.deadline) - now())}`;
  const times = [`Running for ${elapsed(stack)}`, deadline].filter(Boolean).join(" · ");
  const cancelling = stack.work === "CANCEL" && `Cancelling: ${count(total - done)} still under way`;
  const saving = stack.work === "SNAPSHOT" && "Backing up its volumes";
  fill(panel, { done: cancelling || saving || `${count(done)} of ${count(total)} done`, times });
}

function drawView() {
  const asked = location.hash.slice(1);
  const chosen = Object.hasOwn(views, asked) ? asked : "tree";
  for (const name of Object.keys(views)) {
    byId(`${name}-view`).hidden = name !== chosen;
    byId(`${name}-tab`).ariaCurrent = name === chosen ? "true" : null;
  }
  views[chosen]();
}

const redraw = goLive(state, () => {
  for (const draw of [drawHeading, drawProgress, drawActions, drawDrift, drawValues, drawView]) draw(state);
  conditions.draw(state, state.stack.conditions);
  operations.draw(state.sequence);
});
addEventListener("hashchange", redraw);
