import { byId, fill, oncePerFrame, setText } from "./dom.js";
import { follow } from "./live.js";
import { commands, drawObstacle, toast } from "./stack-commands.js";
import { drawDrift } from "./stack-drift.js";
import { drawEvents, drawValues } from "./stack-panels.js";
import { StackState } from "./stack-state.js";
import { StackTree } from "./stack-tree.js";
import { drawBadge, drawHealth, statusLabel } from "./status.js";
import { now } from "./time.js";

const state = new StackState();
const tree = new StackTree(byId("tree"), state);

function drawHeading({ stack }) {
  document.title = `${stack.name} · ${statusLabel(stack)} · Hearth`;
  drawBadge(byId("status"), stack);
  drawHealth(byId("stack-health"), stack.health);
  setText(byId("description"), stack.description);
  byId("cause").hidden = stack.state !== "FAILED" && stack.action !== "ROLLBACK";
  fill(byId("cause"), { title: `${statusLabel(stack)}.`, reason: stack.reason });
}

function drawButtons({ stack }) {
  if (!byId("actions")) return; // a reader has none
  byId("actions").hidden = stack.is_deleted;
  // A failed delete, suspend or resume is tried again by its own button.
  const hasOwnButton = stack.state === "FAILED" && ["DELETE", "SUSPEND", "RESUME"].includes(stack.action);
  const isUndone = stack.action === "ROLLBACK" && stack.state === "COMPLETE";
  const needsUpdate = !hasOwnButton && (stack.state === "FAILED" || isUndone || stack.health.failed);
  byId("actions").querySelector("[data-command=cancel]").hidden = Boolean(stack.obstacles.cancel);
  byId("retry").hidden = !needsUpdate || Boolean(stack.obstacles.update);
  for (const button of byId("actions").querySelectorAll("[data-command]")) drawObstacle(button, stack);
}

const redraw = oncePerFrame(() => {
  for (const draw of [drawHeading, drawButtons, drawDrift, drawEvents, drawValues]) draw(state);
  tree.draw();
});

follow(
  (message) => {
    state.apply(message);
    redraw();
    for (const { action, name, reason } of message.is_snapshot ? [] : message.events) {
      if (action === "SIGNAL") toast(`${name}: ${reason}`, /^(Applied|Signal)/.test(reason) ? "" : "warning");
    }
  },
  () => `?since=${state.sequence}`,
);

const hasRunningClock = ({ state, cooldown_until }) =>
  state === "IN_PROGRESS" || Date.parse(cooldown_until) > now() - 2000;

setInterval(() => [...state.resources.values()].some(hasRunningClock) && redraw(), 500);

addEventListener("click", ({ target }) => {
  const button = target.closest("[data-command]");
  const resource = state.resources.get(button?.closest("tr")?.dataset.id);
  commands[button?.dataset.command]?.(state, resource);
});
