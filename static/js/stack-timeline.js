// The last operation as one bar for each resource, across nested stacks.

import { byId, fill, reconcile } from "./dom.js";
import { oldestFirst } from "./stack-state.js";
import { USERS_FIRST } from "./stack-waits.js";
import { isBusy, statusLabel } from "./status.js";
import { duration, now } from "./time.js";
import { count } from "./words.js";

const MOST_OF_A_STACK = 25;
const MOST_BARS = 200;
const TICKS = 4;

export function drawTimeline(state) {
  const { all, byStack, critical, start, last } = state.derive(chart);
  const end = (bar) => Math.min(bar.end, now());
  const span = Math.max(end({ end: last }) - start, 1);
  const item = (key, depth, bar, labels) => ({
    key,
    template: "bar",
    draw: (element) => {
      fill(element, { ...labels, took: duration(end(bar) - bar.start) });
      element.classList.toggle("critical", critical.has(bar));
      element.querySelector(".critical-mark").hidden = !critical.has(bar);
      element.querySelector(".span").className = `span ${bar.row ? state.worst(bar.row) : "pending"}`;
      element.classList.toggle("nested", Boolean(bar.row?.is_nested));
      if (bar.row) element.querySelector("a").href = state.link(bar.row);
      element.style.setProperty("--depth", depth);
      element.style.setProperty("--from", (bar.start - start) / span);
      element.style.setProperty("--to", (end(bar) - start) / span);
    },
  });

  function* itemsOf(stackId, depth, room) {
    const bars = byStack.get(stackId) ?? [];
    const weight = (bar) => (state.worst(bar.row) === "failed" ? 2 : critical.has(bar) ? 1 : 0);
    const worthShowing = Math.min(room, bars.filter(weight).length + room / 5); // the rest are much alike
    const kept = bars.length > room ? bars.toSorted((a, b) => weight(b) - weight(a)).slice(0, worthShowing) : bars;
    for (const bar of kept.toSorted(firstStarted)) {
      const { row } = bar;
      yield item(row.id, depth, bar, { name: row.name, status: statusLabel(row) });
      if (row.is_nested && (bars.length <= room || weight(bar))) yield* itemsOf(row.physical_id, depth + 1, MOST_OF_A_STACK);
    }
    if (bars.length > room) {
      const rest = bars.filter((bar) => !kept.includes(bar));
      yield item(`rest ${stackId}`, depth, extent(rest), { name: `${count(rest.length)} more`, status: "" });
    }
  }

  const tops = [...byStack.keys()].filter((id) => !byStack.get(id)[0].owner);
  const items = [];
  for (const id of tops) for (const each of itemsOf(id, 0, MOST_BARS / 2)) if (items.push(each) >= MOST_BARS) break;
  reconcile(byId("bars"), items.slice(0, MOST_BARS));
  byId("axis").hidden = all.length === 0;
  for (const [index, tick] of [...byId("axis").children].entries()) {
    tick.textContent = index ? duration((span * index) / TICKS) : "0";
  }
  const cut = items.length >= MOST_BARS ? ` Only the first ${MOST_BARS} bars are drawn.` : "";
  const note = `The last operation. Solid bars are its critical path: the chain of waits that set its length.${cut}`;
  fill(byId("timeline-view"), { note: all.length ? note : "Nothing has started yet." });
}

const firstStarted = (a, b) => a.start - b.start || oldestFirst(a.row, b.row);
const firstEnded = (a, b) => (a.end === b.end ? firstStarted(a, b) : a.end - b.end);

const extent = (bars) => ({
  start: bars.reduce((least, bar) => Math.min(least, bar.start), Infinity),
  end: bars.reduce((most, bar) => Math.max(most, bar.end), 0),
});

function chart(state) {
  const isInIt = (row) => isBusy(row) || (state.isTimed(row) && row.command === state.lastCommand);
  const all = [...state.resources.values(), ...state.departed.values()].filter(isInIt).map((row) => ({
    row,
    start: Date.parse(row.started_at),
    end: isBusy(row) ? Infinity : Date.parse(row.finished_at),
  }));
  const byStack = Map.groupBy(all.sort(firstEnded), ({ row }) => row.stack_id);
  const owners = new Map(all.filter(({ row }) => row.is_nested).map((bar) => [bar.row.physical_id, bar]));
  for (const bar of all) bar.owner = owners.get(bar.row.stack_id);
  const { start, end: last } = extent(all);
  return { all, byStack, start, last, critical: criticalPath(all, byStack) };
}

/** Back from what ended last, each time to what it had to wait for. */
function criticalPath(all, byStack) {
  const path = new Set();
  const follow = (bars) => {
    for (let index = bars.length - 1; index >= 0; index = predecessor(bars, index)) {
      path.add(bars[index]);
      if (bars[index].row.is_nested) follow(byStack.get(bars[index].row.physical_id) ?? []);
    }
  };
  const top = all.findLast((bar) => !bar.owner);
  if (top) follow(byStack.get(top.row.stack_id));
  return path;
}

/** The index of the last one that had to end before this one could start, or -1. */
function predecessor(bars, index) {
  const { row, start } = bars[index];
  const isAfter = (other) => {
    if (other.batch < row.batch) return true;
    if (row.action === "DELETE" && other.action !== "DELETE") return true; // an update cleans up last
    return USERS_FIRST.includes(row.action) ? other.needs.includes(row.name) : row.needs.includes(other.name);
  };
  do index--;
  while (index >= 0 && !(bars[index].end <= start && isAfter(bars[index].row)));
  return index;
}
