// How one resource stands. The tree, a group's page and a resource's page all draw it alike.

import { fill, setText } from "./dom.js";
import { offer } from "./stack-commands.js";
import { describeWait } from "./stack-waits.js";
import { describeHealth, drawBadge, drawHealth, isBusy } from "./status.js";
import { duration, now } from "./time.js";
import { count } from "./words.js";

/** A resource's status, what it is waiting for or why it failed, and what can be done to it. */
export function drawStanding(element, state, resource) {
  const wait = describeWait(state, resource);
  const trouble = resource.condition === "complete" && state.isTroubled(resource) && describeHealth(state.health(resource));
  const hasFailedUpdate = resource.action === "UPDATE" && resource.state === "FAILED";
  const reason = wait?.what || (!hasFailedUpdate && resource.drift?.summary) || trouble || resource.reason || resource.policy?.effect;
  fill(element, { reason, times: wait?.times });
  element.querySelector(".reason").title = reason ?? "";
  element.dataset.worst = state.worst(resource);
  drawBadge(element.querySelector(".badge"), resource);
  offer(element, state, "signal", resource.policy);
  offer(element, state, "webhook", resource.policy);
  offer(element, state, "unhook", resource.paused_at && resource.paused_at !== "approval");
  offerApproval(element, state, resource);
  const isMarkable = resource.tainted || (resource.condition === "complete" && !resource.policy);
  const mark = offer(element, state, "mark", !isBusy(state.stack) && resource.role === "current" && isMarkable);
  if (mark) setText(mark, resource.tainted ? "Mark healthy" : "Mark unhealthy");
}

export function offerApproval(element, state, { paused_at }) {
  for (const command of ["approve", "reject"]) offer(element, state, command, paused_at === "approval");
}

export function drawSizing(element, state, group) {
  const members = state.inside(group);
  const { min, size, max } = group.sizing ?? {};
  const cooldown = Date.parse(group.cooldown_until) - now();
  Object.assign(element.dataset, { id: group.id, name: group.name });
  element.querySelector(".bounds").hidden = !group.sizing;
  if (group.sizing) fill(element, { min: count(min), size: count(size), max: count(max) });
  drawHealth(element.querySelector(".health"), state.isPartial ? {} : state.tally(members));
  fill(element, { cooldown: cooldown > 0 ? `Cooling down for ${duration(cooldown)}` : "" });
  fill(element, { findings: group.group_state?.assessment?.findings?.map(({ message }) => message).join(" ") });
  const link = element.querySelector(".to-chart");
  if (link) Object.assign(link, { href: state.link(group), hidden: !group.sizing });
  offer(element, state, "resize", group.sizing);
}
