// Draws a group's chart with uPlot: load and target above, members below, on one time axis.

/** @import { Chart } from "./group-types.js" */
/** @typedef {[number, number | null][]} Steps A value from each time on. Null begins a gap. */
/** @typedef {{label: string, scale: string, colour: string, fill?: number, dash?: number[], width?: number}} Line */

import uPlot from "../vendor/uplot/uPlot.esm.js";

/** @type {Record<string, Line>} */
const LINES = {
  load: { label: "Load", scale: "load", colour: "load", fill: 0.12 },
  target: { label: "Target", scale: "load", colour: "target", dash: [4, 3], width: 1.25 },
  ready: { label: "Ready", scale: "members", colour: "ready", fill: 0.16, width: 1 },
  members: { label: "Members", scale: "members", colour: "members" },
  min: { label: "Minimum", scale: "members", colour: "target", dash: [3, 4], width: 1 },
  max: { label: "Maximum", scale: "members", colour: "target", dash: [3, 4], width: 1 },
  replayed: { label: "Replayed", scale: "members", colour: "replayed", dash: [6, 3] },
};
/** The part of the plot's height that each scale takes, from its bottom, when both are drawn. */
const BANDS = { load: [0.45, 0.98], members: [0, 0.33] };
const ALONE = [0, 0.94];
const SHORTEST_SPAN = 60;
const SIZES_SPOKEN = 20;
const FONT = "11.5px Inter, system-ui, sans-serif";
const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const clock = (/** @type {Intl.DateTimeFormatOptions} */ parts) => new Intl.DateTimeFormat(undefined, { hourCycle: "h23", ...parts });
const DAYS = clock({ month: "short", day: "numeric" });
const MINUTES = clock({ timeStyle: "short" });
const SECONDS = clock({ timeStyle: "medium" });
const MOMENT = clock({ month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit" });

export class Plot {
  /** @type {uPlot | undefined} */
  #plot;
  /** @type {Chart | undefined} */
  #chart;
  /** @type {string[]} */
  #names = [];
  /** The highest value on each scale's axis. @type {Record<string, number>} */
  #tops = {};

  /** @param {HTMLElement} container */
  constructor(container) {
    this.container = container;
    new ResizeObserver(() => this.#plot?.setSize(this.#size())).observe(container);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#plot?.redraw(true, true));
  }

  /**
   * @param {Chart} chart
   * @param {Steps} replayed
   */
  draw(chart, replayed) {
    const times = /** @type {number[]} */ (chart.series.time ?? []);
    /** @type {Chart["series"]} */
    const series = { ...chart.series, ...(replayed.length && times.length ? { replayed: valuesAt(times, replayed) } : {}) };
    const names = Object.keys(LINES).filter((name) => name in series);
    const data = /** @type {uPlot.AlignedData} */ ([times, ...names.map((name) => series[name])]);
    const highest = (/** @type {string[]} */ ...lines) => Math.max(0, ...lines.map((name) => Math.max(0, ...(series[name] ?? []).map(Number))));
    const members = Math.max(1, highest("members", "ready", "replayed"));
    // A distant maximum would flatten the size.
    this.#tops = { load: highest("load", "target") || 1, members: Math.max(members, Math.min(highest("max"), 4 * members)) };
    this.#chart = chart;
    if (String(names) === String(this.#names)) {
      this.#plot?.setData(data);
    } else {
      this.#names = names;
      this.#plot?.destroy();
      this.#plot = names.length ? new uPlot(this.#options(), data, this.container) : undefined;
    }
    const canvas = this.#plot?.ctx.canvas;
    if (canvas) Object.assign(canvas, { role: "img", ariaLabel: describe(series) });
  }

  #size() {
    return { width: this.container.clientWidth, height: "load" in (this.#chart?.series ?? {}) ? 290 : 190 };
  }

  /** @returns {uPlot.Options} */
  #options() {
    const hasLoad = this.#names.includes("load");
    const scales = Object.entries(hasLoad ? BANDS : { members: ALONE });
    return {
      ...this.#size(),
      padding: [14, 24, 0, 0],
      cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
      legend: {
        markers: {
          fill: () => "transparent",
          stroke: (_, index) => `var(--${LINES[this.#names[index - 1]].colour})`,
          dash: (_, index) => (LINES[this.#names[index - 1]].dash ? "dashed" : "solid"),
        },
      },
      scales: {
        x: { range: ({ data: [times] }) => this.#span(times[0]) },
        ...Object.fromEntries(scales.map(([name, band]) => [name, { range: () => within(band, this.#tops[name]) }])),
      },
      axes: [
        {
          ...this.#axis(),
          size: 28,
          space: 70,
          grid: { show: false },
          values: (_, splits, _axis, _space, step) => splits.map((time) => tick(time, step)),
        },
        // The bands do not overlap, so the second axis is drawn in the room of the first.
        ...scales.map(([scale], index) => ({
          ...this.#axis(),
          scale,
          stroke: () => this.#colour(scale),
          size: index ? 0.01 : 44,
          splits: () => splitsUpTo(this.#tops[scale], scale === "members"),
          values: (/** @type {uPlot} */ _, /** @type {number[]} */ splits) => splits.map(compact.format),
        })).reverse(),
      ],
      series: [
        { label: " ", value: legendValue((time) => MOMENT.format(time * 1000)) },
        ...this.#names.map((name) => this.#series(name)),
      ],
      hooks: { drawClear: [(plot) => this.#drawRollouts(plot)], draw: [(plot) => this.#drawReplacements(plot)] },
    };
  }

  /**
   * @param {number} first
   * @returns {[number, number]}
   */
  #span(first) {
    const until = Math.max(this.#chart?.until ?? 0, first + SHORTEST_SPAN);
    return [first, until + (until - first) / 100]; // the newest step stays visible
  }

  /** @returns {uPlot.Axis} */
  #axis() {
    const grid = { stroke: () => this.#colour("line"), width: 1 };
    return { font: FONT, stroke: () => this.#colour("muted"), grid, ticks: { show: false }, gap: 6 };
  }

  /**
   * @param {string} name
   * @returns {uPlot.Series}
   */
  #series(name) {
    const { label, scale, colour, fill, dash, width = 2 } = LINES[name];
    // A sample is taken before its own decision, so its counts are those since the sample before.
    const align = this.#names.includes("ready") && name !== "replayed" ? -1 : 1;
    return {
      label,
      scale,
      width,
      dash: dash?.map((length) => length * devicePixelRatio),
      stroke: () => this.#colour(colour),
      fill: fill ? () => this.#colour(colour, fill) : undefined,
      fillTo: 0,
      paths: name === "load" ? undefined : uPlot.paths.stepped?.({ align }),
      // A reading between two gaps has no line, so it gets a dot.
      points: { show: false, size: 4, filter: (plot, index) => lonePoints(plot.data[index]), fill: () => this.#colour(colour) },
      value: legendValue(number.format),
    };
  }

  /** @param {uPlot} plot */
  #drawRollouts(plot) {
    const { ctx, bbox } = plot;
    ctx.save();
    for (const { from, to, outcome } of this.#chart?.rollouts ?? []) {
      const left = Math.max(bbox.left, plot.valToPos(from, "x", true));
      const width = Math.max(2 * devicePixelRatio, plot.valToPos(to, "x", true) - left);
      ctx.fillStyle = this.#colour("rollout", 0.14);
      ctx.fillRect(left, bbox.top, width, bbox.height);
      const label = ["", "complete"].includes(outcome) ? "rollout" : outcome;
      Object.assign(ctx, { font: FONT.replace("11.5", String(11 * devicePixelRatio)), textAlign: "center", textBaseline: "bottom" });
      ctx.fillStyle = this.#colour("rollout");
      if (ctx.measureText(label).width < 2 * width) ctx.fillText(label, left + width / 2, bbox.top);
    }
    ctx.restore();
  }

  /** @param {uPlot} plot */
  #drawReplacements(plot) {
    const { ctx, bbox } = plot;
    const half = 5 * devicePixelRatio;
    const top = plot.valToPos(this.#tops.members, "members", true) - 2.4 * half;
    ctx.save();
    for (const time of this.#chart?.replacements ?? []) {
      const x = plot.valToPos(time, "x", true);
      if (x < bbox.left) continue;
      ctx.fillStyle = this.#colour("replacement");
      ctx.fill(new Path2D(`M${x - half} ${top}h${2 * half}l${-half} ${1.7 * half}z`));
      ctx.fillStyle = this.#colour("replacement", 0.4);
      ctx.fillRect(x - devicePixelRatio / 2, top, devicePixelRatio, bbox.top + bbox.height - top);
    }
    ctx.restore();
  }

  /**
   * A canvas knows neither CSS variables nor light-dark(), so the container resolves them.
   * @param {string} name
   */
  #colour(name, opacity = 1) {
    this.container.style.outlineColor = `var(--${name})`;
    return getComputedStyle(this.container).outlineColor.replace(")", `, ${opacity})`);
  }
}

/**
 * The range of a scale that puts 0 to `top` in this band of the plot's height.
 * @param {number[]} band
 * @param {number} top
 * @returns {[number, number]}
 */
function within([from, to], top) {
  const whole = top / (to - from);
  return [-from * whole, (1 - from) * whole];
}

/**
 * @param {number} top
 * @param {boolean} isWhole
 */
function splitsUpTo(top, isWhole) {
  const power = 10 ** Math.floor(Math.log10(top / 4));
  const round = [1, 2, 5, 10].map((factor) => factor * power).find((step) => top / step <= 4.5) ?? top;
  const step = isWhole ? Math.max(1, round) : round;
  return Array.from({ length: Math.floor(top / step) + 1 }, (_, index) => index * step);
}

/**
 * @param {number} time
 * @param {number} step The seconds between ticks.
 */
function tick(time, step) {
  const date = new Date(time * 1000);
  const isMidnight = step >= 3600 && date.getHours() === 0;
  return (step >= 86400 || isMidnight ? DAYS : step >= 60 ? MINUTES : SECONDS).format(date);
}

/**
 * The legend shows the value under the cursor, or else the latest.
 * @param {(value: number) => string} format
 * @returns {uPlot.Series.Value}
 */
function legendValue(format) {
  return (plot, value, series, index) => {
    const shown = index === null ? plot.data[series][plot.data[series].length - 1] : value;
    return typeof shown === "number" ? format(shown) : "–";
  };
}

/** @param {ArrayLike<number | null | undefined>} values */
function lonePoints(values) {
  const has = (/** @type {number} */ index) => typeof values[index] === "number";
  return Array.from(values, (_, index) => index).filter((index) => has(index) && !has(index - 1) && !has(index + 1));
}

/**
 * @param {number[]} times
 * @param {Steps} steps
 */
function valuesAt(times, steps) {
  let next = 0;
  return times.map((time) => {
    // A gap begins only after its time, so that the last sample before it still has a value.
    while (next < steps.length && (steps[next][1] === null ? steps[next][0] < time : steps[next][0] <= time)) next += 1;
    return steps[next - 1]?.[1] ?? null;
  });
}

/** @param {Chart["series"]} series */
function describe({ members = [], load = [] }) {
  const sizes = members.filter((size) => size !== null).filter((size, index, all) => size !== all[index - 1]);
  const loads = load.filter((value) => value !== null);
  const range = loads.length ? `. Its load was from ${number.format(Math.min(...loads))} to ${number.format(Math.max(...loads))}` : "";
  return `Its size over time: ${sizes.slice(-SIZES_SPOKEN).join(", then ")}${range}`;
}
