// A group's size over time, as steps between its bounds.

import { fill } from "./dom.js";
import { drawTime, now } from "./time.js";
import { count } from "./words.js";

/** Drawn in a square of 100 units, which the page stretches. */
export function drawSizes(figure, sizes) {
  const start = Date.parse(sizes[0].time);
  const latest = sizes.at(-1);
  // The newest size stays visible, however lately it was set.
  const span = Math.max(now() - start, (Date.parse(latest.time) - start) * 1.1, 1);
  const largest = Math.max(1, ...sizes.map(({ size }) => size));
  const top = Math.min(Math.max(...sizes.map(({ max }) => max)), largest * 4) || 1; // a far bound would flatten it
  const x = ({ time }) => ((Date.parse(time) - start) / span) * 100;
  const y = (value) => 100 - (value / top) * 100;
  const steps = (key) => `M0 ${y(sizes[0][key])}${sizes.map((each) => `H${x(each)}V${y(each[key])}`).join("")}H100`;

  for (const key of ["min", "size", "max"]) figure.querySelector(`path.${key}`).setAttribute("d", steps(key));
  figure.querySelector("path.area").setAttribute("d", `${steps("size")}V100H0Z`);
  const labels = { min: `min ${count(latest.min)}`, max: `max ${count(latest.max)}` };
  fill(figure, { "min-label": latest.min < latest.max ? labels.min : "", "max-label": labels.max });
  for (const key of ["min", "max"]) {
    figure.querySelector(`[data-slot=${key}-label]`).style.top = `${Math.max(0, y(latest[key]))}%`;
  }
  figure.querySelector("svg").ariaLabel = `Its size over time: ${sizes.slice(-20).map(({ size }) => size).join(", then ")}`;
  drawTime(figure.querySelector("time"), sizes[0].time);
}
