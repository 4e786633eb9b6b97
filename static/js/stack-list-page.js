import { byId, fill, reconcile } from "./dom.js";
import { follow } from "./live.js";
import { drawBadge, drawHealth } from "./status.js";
import { drawTime } from "./time.js";
import { count } from "./words.js";

const MOST_ROWS = 200;
const filter = byId("stack-filter");
let stacks = [];

function drawRow(row, stack) {
  const { name, description, conditions } = stack;
  fill(row, { name, description, reason: conditions[0]?.message ?? "" });
  row.querySelector("a").href = `/stacks/${stack.id}/`;
  drawBadge(row.querySelector(".badge"), stack);
  drawHealth(row.querySelector(".health"), stack.health);
  drawTime(row.querySelector("time"), stack.finished_at ?? stack.started_at);
}

function isWanted({ name, description, condition, health }) {
  const text = filter.elements.search.value.trim().toLowerCase();
  const wanted = filter.elements.condition.value;
  // A stack that is complete may hold a member that is not.
  const has = !wanted || condition === wanted || (wanted !== "complete" && health[wanted]);
  return has && `${name} ${description}`.toLowerCase().includes(text);
}

function draw() {
  const found = stacks.filter(isWanted);
  const rest = found.length - MOST_ROWS;
  byId("some").hidden = stacks.length === 0;
  byId("none").hidden = stacks.length > 0;
  fill(byId("some"), { note: rest > 0 ? `${count(rest)} older stacks are not shown. Search for them.` : found.length ? "" : "No stack matches." });
  const item = (stack) => ({ key: stack.id, template: "stack-row", draw: (row) => drawRow(row, stack) });
  reconcile(byId("stacks"), found.slice(0, MOST_ROWS).map(item));
}

filter.addEventListener("input", draw);
filter.addEventListener("submit", (event) => event.preventDefault());
follow((message) => {
  ({ stacks } = message);
  draw();
});
