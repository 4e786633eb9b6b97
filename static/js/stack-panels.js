// Outputs and parameters.

import { byId, fill, reconcile } from "./dom.js";
import { send } from "./stack-requests.js";

export function drawValues({ stack }) {
  const parameters = Object.entries(stack.parameters).map(([name, value]) => [name, { value }]);
  drawList("parameters", parameters);
  drawList("outputs", Object.entries(stack.outputs));
}

export function drawList(id, entries) {
  byId(`${id}-card`).hidden = entries.length === 0;
  const item = ([name, entry]) => ({
    // A revealed secret stays so until its version changes.
    key: entry.is_secret ? `secret ${entry.version} ${name}` : `plain ${name}`,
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
