import { byId, fill, reconcile } from "./dom.js";
import { follow } from "./live.js";
import { drawBadge, drawHealth } from "./status.js";
import { drawTime } from "./time.js";

function draw(row, stack) {
  const { name, description, state, reason } = stack;
  fill(row, { name, description, reason: state === "FAILED" ? reason : "" });
  row.querySelector("a").href = `/stacks/${stack.id}/`;
  drawBadge(row.querySelector(".badge"), stack);
  drawHealth(row.querySelector(".health"), stack.health);
  drawTime(row.querySelector("time"), stack.finished_at ?? stack.started_at);
}

follow(({ stacks }) => {
  byId("some").hidden = stacks.length === 0;
  byId("none").hidden = stacks.length > 0;
  reconcile(
    byId("stacks"),
    stacks.map((stack) => ({ key: stack.id, template: "stack-row", draw: (row) => draw(row, stack) })),
  );
});
