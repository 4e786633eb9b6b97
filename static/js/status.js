import { copyOf, setText } from "./dom.js";

const CONDITIONS = ["complete", "suspended", "in_progress", "pending", "failed"];

export const count = (number) => number.toLocaleString("en");

const words = (name) => name.toLowerCase().replaceAll("_", " ");

export function statusLabel({ action, state }) {
  if (action === "INIT") return "Pending";
  if (action === "SIGNAL") return "Signal";
  return action[0] + words(`${action}_${state}`).slice(1);
}

export function drawBadge(element, subject) {
  const status = `${subject.action}_${subject.state}`;
  if (element.title === status) return;
  element.title = status;
  element.classList.remove(...CONDITIONS);
  element.classList.add(subject.condition);
  element.replaceChildren(copyOf("badge"));
  const icon = subject.action === "SIGNAL" ? "arrow" : subject.condition;
  element.querySelector("use").setAttribute("href", `#${icon}`);
  setText(element.querySelector("span"), statusLabel(subject));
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
