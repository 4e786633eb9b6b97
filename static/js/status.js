import { copyOf, setText } from "./dom.js";
import { count } from "./words.js";

const CONDITIONS = ["complete", "suspended", "in_progress", "pending", "cut_short", "drifted", "failed"];

export const isBusy = (subject) => subject.state === "IN_PROGRESS";

const words = (name) => name.toLowerCase().replaceAll("_", " ");

export function statusLabel({ action, state }) {
  if (action === "INIT") return "Pending";
  if (action === "SIGNAL") return "Signal";
  return action[0] + words(`${action}_${state}`).slice(1);
}

export function drawBadge(element, subject) {
  const status = `${subject.action}_${subject.state}`;
  if (element.title === status && element.classList.contains(subject.condition)) return;
  element.title = status;
  element.classList.remove(...CONDITIONS);
  element.classList.add(subject.condition);
  element.replaceChildren(copyOf("badge"));
  drawIcon(element, subject.action === "SIGNAL" ? "arrow" : subject.condition);
  setText(element.querySelector("span"), subject.label ?? (subject.condition === "drifted" ? "Drifted" : statusLabel(subject)));
}

export function drawIcon(element, name) {
  const use = element.querySelector("use");
  if (use.getAttribute("href") !== `#${name}`) use.setAttribute("href", `#${name}`);
}

/** Such as "10 complete, 1 failed". */
export function describeHealth(counts) {
  const present = CONDITIONS.filter((condition) => counts[condition]);
  return present.map((condition) => `${count(counts[condition])} ${words(condition)}`).join(", ");
}

export function drawHealth(element, counts) {
  const text = describeHealth(counts);
  if (element.textContent === text) return;
  element.replaceChildren(copyOf("health"));
  setText(element.querySelector(".counts"), text);
  for (const condition of CONDITIONS.filter((each) => counts[each])) {
    const part = document.createElement("span");
    part.className = condition;
    part.style.flexGrow = counts[condition];
    element.querySelector(".meter").append(part);
  }
}
