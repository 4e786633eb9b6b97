// What the pages of a stack and of its resources share: the feed, the clocks and the buttons.

import { byId, oncePerFrame } from "./dom.js";
import { follow } from "./live.js";
import { commands } from "./stack-commands.js";
import { isBusy } from "./status.js";
import { now } from "./time.js";
import { toast } from "./toasts.js";

const TICK = 500;

const runsUntil = ({ stack, resources }) =>
  [stack, ...resources.values()].reduce(
    (latest, each) => Math.max(latest, isBusy(each) ? Infinity : Date.parse(each.cooldown_until) || 0),
    0,
  );

/** Keeps `state` current and calls `draw` when it changes. Returns a way to ask for another. */
export function goLive(state, draw) {
  const redraw = oncePerFrame(() => {
    byId("loading").hidden = !state.isPartial;
    draw();
  });
  follow(
    (message) => {
      state.apply(message);
      redraw();
      for (const { action, name, reason, code } of message.is_snapshot ? [] : message.events) {
        if (action === "SIGNAL") toast(`${name}: ${reason}`, ["scaled", "report_received"].includes(code) ? "" : "warning");
      }
    },
    () => (state.isPartial ? "" : `?since=${state.sequence}`),
  );
  setInterval(() => state.derive(runsUntil) > now() - 4 * TICK && redraw(), TICK);
  addEventListener("click", ({ target }) => {
    const button = target.closest("[data-command]");
    const resource = state.resources.get(button?.closest("[data-id]")?.dataset.id);
    commands[button?.dataset.command]?.(state, resource);
  });
  return redraw;
}
