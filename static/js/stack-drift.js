// Whether the cloud still agrees with the stack: one line if it does, and the differences if not.

import { byId, fill, reconcile, setText } from "./dom.js";
import { drawDifferences, drawWaivers } from "./drift-tables.js";
import { send } from "./stack-requests.js";
import { oldestFirst } from "./stack-state.js";
import { drawIcon, isBusy } from "./status.js";
import { drawTime } from "./time.js";
import { count, plural } from "./words.js";

const ROWS_SHOWN = 20;

const panel = byId("drift");
const [scanButton, healSwitch] = ["scan", "heal"].map((name) => byId(`drift-${name}`));
let savedHeals = false;
let switchesInFlight = 0;

export function drawDrift(state) {
  const { health } = state.stack;
  const watch = state.stack.watch ?? {};
  const { watched, unwatched } = state.derive(coverage);
  const isCreating = state.stack.action === "CREATE" && isBusy(state.stack);
  panel.hidden = !(watched || unwatched.length || watch.heals) || isCreating || state.stack.is_deleted;
  if (panel.hidden) return;
  const drifted = health.failed ? state.derive(countDrifted) : (health.drifted ?? 0);
  drawVerdict(watch, drifted, state.isPartial ? null : watched);
  drawScope(unwatched, watch.unwatched ?? {}, state.isPartial);
  drawTables(state, drifted);
  if (!scanButton) return; // a reader has no controls
  byId("drift-controls").hidden = !state.stack.watch;
  setText(scanButton, watch.is_asked ? (isBusy(state.stack) ? "Scans when the work ends" : "Scanning…") : "Scan now");
  healSwitch.parentElement.hidden = !(watch.heals || state.derive(hasGroup));
  savedHeals = watch.heals;
  if (!switchesInFlight) healSwitch.checked = savedHeals;
}

function drawVerdict(watch, drifted, watched) {
  const [condition, verdict] = judge(watch, drifted, watched);
  panel.dataset.condition = condition;
  drawIcon(panel, condition === "unknown" ? "pending" : condition);
  fill(panel, { verdict, problem: watch.problem });
  for (const moment of ["unknown_since", "looked_at", "heals_next_at"]) {
    const holder = panel.querySelector(`[data-moment=${moment}]`);
    holder.hidden = !watch[moment];
    if (watch[moment]) drawTime(holder.querySelector("time"), watch[moment]);
  }
}

function judge({ unknown_since, looked_at }, drifted, watched) {
  if (unknown_since) return ["unknown", "Unknown"];
  if (drifted) return ["drifted", `${plural(drifted, "resource")} ${drifted === 1 ? "differs" : "differ"} from the cloud`];
  if (watched === 0) return ["pending", "Nothing here is watched for drift"];
  if (!looked_at) return ["pending", "Not yet compared with the cloud"];
  return ["complete", watched ? `No drift found in ${plural(watched, "watched resource")}` : "No drift found"];
}

/** Of the resources that have an object in the cloud, how many a scan covers, and which it skips. */
function coverage({ resources }) {
  const inCloud = [...resources.values()].filter((row) => "is_watched" in row && row.physical_id);
  const unwatched = inCloud.filter(({ is_watched }) => !is_watched);
  return { watched: inCloud.length - unwatched.length, unwatched };
}

function drawScope(unwatched, properties, isPartial) {
  const kinds = Map.groupBy(unwatched, ({ type_name, external }) => JSON.stringify([type_name, external]));
  const lines = [...kinds.values()].map(([{ type_name, external }, ...others]) => ({
    subject: `${count(others.length + 1)} × ${type_name}`,
    why: external ? "It has an external_id, so the stack does not define it." : "Its plug-in is not installed.",
  }));
  let names = 0;
  for (const [type, reasons] of Object.entries(properties)) {
    for (const [why, alike] of Map.groupBy(Object.keys(reasons).sort(), (name) => reasons[name])) {
      lines.push({ subject: `${type}: ${alike.join(", ")}`, why });
      names += alike.length;
    }
  }
  const skipped = [unwatched.length && plural(unwatched.length, "resource"), names && `${count(names)} ${names === 1 ? "property" : "properties"}`];
  const scope = skipped.some(Boolean) ? `${skipped.filter(Boolean).join(" and ")} cannot be watched` : "What is watched";
  byId("drift-scope").hidden = isPartial;
  fill(panel, { scope });
  reconcile(byId("drift-unwatched"), lines.map((line) => ({ key: line.subject + line.why, template: "unwatched-row", draw: (row) => fill(row, line) })));
}

const hasGroup = ({ resources }) => [...resources.values()].some(({ is_group }) => is_group);

// Health counts a resource that a check found missing as failed, though it has drifted too.
const countDrifted = ({ resources }) => [...resources.values()].filter(({ drift }) => drift).length;

function firstDrifted({ resources }) {
  return [...resources.values()].filter(({ drift }) => drift).sort(oldestFirst).slice(0, ROWS_SHOWN);
}

const withWaivers = ({ resources }) => [...resources.values()].filter((row) => (row.accepted || row.ignored) && row.role === "current").sort(oldestFirst);

function drawTables(state, drifted) {
  const shown = drifted ? state.derive(firstDrifted) : [];
  byId("drift-table").hidden = !drawDifferences(byId("drift-rows"), state, shown);
  const others = drifted - shown.length;
  const waivers = drawWaivers(byId("waiver-rows"), state, state.derive(withWaivers));
  byId("waivers").hidden = !waivers;
  fill(panel, { others: others > 0 ? `And ${count(others)} more, which Repair also lists.` : "", waivers: `${count(waivers)} accepted or ignored` });
}

scanButton?.addEventListener("click", () => send("scan"));

healSwitch?.addEventListener("change", async () => {
  switchesInFlight += 1;
  const answer = await send("heal", { heals: healSwitch.checked });
  switchesInFlight -= 1;
  if (!answer) healSwitch.checked = savedHeals;
});
