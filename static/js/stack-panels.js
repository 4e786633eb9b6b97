// Events, outputs and parameters.

import { byId, fill, reconcile } from "./dom.js";
import { send } from "./stack-commands.js";
import { drawBadge } from "./status.js";
import { drawTime } from "./time.js";

const MOST_EVENTS = 100;

export function drawEvents(events, state) {
  const item = (event) => ({
    key: `${event.number} ${event.time}`,
    template: "event-item",
    draw: (element) => {
      if (element.isConnected) return; // an event never changes
      fill(element, { path: event.path || event.name, reason: event.reason });
      if (event.resource_id) element.querySelector("a").href = state.link({ id: event.resource_id });
      drawBadge(element.querySelector(".badge"), event);
      drawTime(element.querySelector("time"), event.time);
    },
  });
  reconcile(byId("events"), events.slice(-MOST_EVENTS).map(item).reverse());
}

export function drawValues({ stack, sequence }) {
  const parameters = Object.entries(stack.parameters).map(([name, value]) => [name, { value }]);
  drawList("parameters", parameters, sequence);
  drawList("outputs", Object.entries(stack.outputs), sequence);
}

export function drawList(id, entries, sequence) {
  byId(`${id}-card`).hidden = entries.length === 0;
  const item = ([name, entry]) => ({
    // A secret may have changed behind its mask, so any change to the stack hides it again.
    key: entry.is_secret ? `secret ${sequence} ${name}` : `plain ${name}`,
    template: "value-item",
    draw: (element) => {
      if (!(entry.is_secret && element.isConnected)) drawValue(element, name, entry);
    },
  });
  reconcile(byId(id), entries.map(item));
}

function drawValue(element, name, entry, revealed) {
  const { value } = revealed ?? entry;
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  fill(element, { name, value: entry.error ? "" : text, error: entry.error, description: entry.description });
  const button = element.querySelector("button");
  if (!button) return; // a reader has none
  button.hidden = !entry.is_secret;
  button.textContent = revealed ? "Hide" : "Reveal";
  button.onclick = async () => {
    drawValue(element, name, entry, revealed ? undefined : await send("reveal", { output: name }));
  };
}
