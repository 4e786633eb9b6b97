// Whether the cloud still agrees with the stack: one line if it does, and the differences if not.

import { byId, fill, reconcile, setText } from "./dom.js";
import { send } from "./stack-commands.js";
import { oldestFirst } from "./stack-state.js";
import { drawIcon, isBusy } from "./status.js";
import { drawTime } from "./time.js";
import { count, plural } from "./words.js";

const ROWS_SHOWN = 20;

const panel = byId("drift");
const [lookButton, repairButton, healSwitch] = ["look", "repair", "heal"].map((name) => byId(`drift-${name}`));
let savedHeals = false;
let switchesInFlight = 0;

export function drawDrift(state) {
  const { watch, health, obstacles } = state.stack;
  panel.hidden = !watch || (state.stack.action === "CREATE" && isBusy(state.stack));
  if (panel.hidden) return;
  const drifted = health.failed ? state.derive(countDrifted) : (health.drifted ?? 0);
  drawVerdict(watch, drifted);
  drawDifferences(state, drifted);
  if (!lookButton) return; // a reader has no controls
  setText(lookButton, watch.is_asked ? "Looking…" : "Look now");
  lookButton.title = watch.is_asked ? "A look waits until the stack is at rest." : "";
  Object.assign(repairButton, { hidden: !drifted, disabled: Boolean(obstacles.update), title: obstacles.update });
  healSwitch.parentElement.hidden = !(watch.heals || state.derive(hasGroup));
  savedHeals = watch.heals;
  if (!switchesInFlight) healSwitch.checked = savedHeals;
}

function drawVerdict(watch, drifted) {
  const [condition, verdict] = judge(watch, drifted);
  panel.dataset.condition = condition;
  drawIcon(panel, condition === "unknown" ? "pending" : condition);
  fill(panel, { verdict, problem: watch.problem });
  for (const moment of ["unknown_since", "looked_at", "heals_next_at"]) {
    const holder = panel.querySelector(`[data-moment=${moment}]`);
    holder.hidden = !watch[moment];
    if (watch[moment]) drawTime(holder.querySelector("time"), watch[moment]);
  }
}

function judge({ unknown_since, looked_at }, drifted) {
  if (unknown_since) return ["unknown", "Unknown"];
  if (drifted) return ["drifted", `${plural(drifted, "resource")} ${drifted === 1 ? "differs" : "differ"} from the cloud`];
  if (!looked_at) return ["pending", "Not yet compared with the cloud"];
  return ["complete", "No drift found"];
}

const hasGroup = ({ resources }) => [...resources.values()].some(({ is_group }) => is_group);

// Health counts a resource that a check found missing as failed, though it has drifted too.
const countDrifted = ({ resources }) => [...resources.values()].filter(({ drift }) => drift).length;

function firstDrifted({ resources }) {
  return [...resources.values()].filter(({ drift }) => drift).sort(oldestFirst).slice(0, ROWS_SHOWN);
}

function drawDifferences(state, drifted) {
  const shown = drifted ? state.derive(firstDrifted) : [];
  const lines = shown.flatMap((resource) =>
    resource.drift.differences.map((difference) => ({
      key: `${resource.id} ${difference.what}`,
      template: "drift-row",
      draw(row) {
        fill(row, { ...difference, path: state.path(resource), summary: resource.drift.summary });
        row.querySelector("a").href = state.link(resource);
        drawTime(row.querySelector("time"), resource.drift.since);
      },
    })),
  );
  reconcile(byId("drift-rows"), lines);
  byId("drift-table").hidden = !lines.length;
  const others = drifted - shown.length;
  fill(panel, { others: others > 0 ? `And ${count(others)} more, which Repair also lists.` : "" });
}

lookButton?.addEventListener("click", () => send("look"));

healSwitch?.addEventListener("change", async () => {
  switchesInFlight += 1;
  const answer = await send("heal", { heals: healSwitch.checked });
  switchesInFlight -= 1;
  if (!answer) healSwitch.checked = savedHeals;
});
