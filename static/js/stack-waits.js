// What is left of the running operation, and what each part of it is waiting for.

import { isBusy } from "./status.js";
import { duration, now } from "./time.js";
import { count } from "./words.js";

const MAKING = ["CREATE", "ADOPT"];
export const APPLYING = [...MAKING, "UPDATE", "RESTORE", "ROLLBACK"];
export const USERS_FIRST = ["DELETE", "SUSPEND"];
const NAMES_LISTED = 3;

/** A suspend, a resume and a check pass over the others. */
const isStanding = (row) =>
  !["INIT", "DELETE"].includes(row.action) && (row.is_nested || row.state !== "FAILED" || !MAKING.includes(row.action));

/** Each unfinished resource's id, with the unfinished or failed ones that hold it up. */
export function unfinished(state) {
  const { stack } = state;
  const found = new Map();
  const isApplying = !isBusy(stack) || APPLYING.includes(stack.work);
  const isReached = (row) => row.command >= stack.command;

  /** Returns whether this stack still holds up the users of its resource. */
  function scan(rows, { isRunning, isUntouched, isRolling }) {
    const isDue = (row) => {
      if (row.paused_at || isBusy(row)) return true;
      if (stack.work === "CANCEL" || stack.work === "SNAPSHOT") return false; // nothing new starts
      if (!isApplying) return !isReached(row) && (stack.work === "DELETE" || isStanding(row));
      const awaitsVisit = isBusy(stack) && (isUntouched || row.is_nested || (isRolling && row.batch));
      return isRunning && (row.action === "INIT" || row.role === "retired" || (awaitsVisit && !isReached(row)));
    };
    const byName = Map.groupBy(rows, (row) => row.name);
    const blockers = [];
    for (const row of rows) {
      const hasSuccessor = isApplying && byName.get(row.name).some((other) => other.role === "incoming");
      if (isDue(row) && !(hasSuccessor && row.role === "current")) found.set(row.id, []);
      const within = { isRunning: isRunning || isBusy(row), isUntouched: !isReached(row), isRolling: isBusy(row) };
      const isHeld = row.is_nested && scan(state.inside(row), within);
      // A nested stack that only waits to clean up may be used already.
      const isUsable = isApplying && (row.role === "retired" || (row.is_nested && isBusy(row) && !isHeld));
      if ((found.has(row.id) && !isUsable) || (row.state === "FAILED" && isReached(row))) blockers.push(row);
    }
    const isHolding = blockers.length > 0;
    if (isRunning && stack.work !== "CHECK") spread(rows, byName, blockers);
    return isHolding;
  }

  /** An update has yet to look at all that comes after something unfinished. */
  function spread(rows, byName, blockers) {
    const users = new Map();
    for (const row of rows) for (const name of row.needs) users.set(name, users.get(name)?.add(row) ?? new Set([row]));
    const waitingFor = (row) =>
      USERS_FIRST.includes(stack.work)
        ? row.needs.flatMap((name) => byName.get(name) ?? [])
        : (users.get(row.name) ?? []);
    for (const blocker of blockers) {
      for (const row of waitingFor(blocker)) {
        if (isReached(row) || isBusy(row) || (isApplying && row.role === "retired")) continue;
        if (!found.has(row.id) && isApplying && isBusy(stack)) {
          found.set(row.id, []);
          blockers.push(row);
        }
        found.get(row.id)?.push(blocker);
      }
    }
  }

  scan(state.of(stack.id), { isRunning: isBusy(stack) });
  return found;
}

/** Of the resources that hold no others. A stack that has yet to open counts as one. */
export function progress(state) {
  const counted = (row) => !state.inside(row).length && (!row.is_nested || row.action === "INIT");
  const left = state.derive(unfinished);
  const rows = [...state.resources.values()].filter(counted);
  const gone = [...state.departed.values()].filter((row) => !row.is_nested && row.command === state.stack.command);
  const total = rows.length + gone.length;
  return { total, done: total - rows.filter((row) => left.has(row.id)).length };
}

/** `{what, times}`, or nothing for a resource that is not waiting. */
export function describeWait(state, row) {
  const blockers = state.derive(unfinished).get(row.id);
  if (!blockers) return;
  const hasHalted = state.stack.cause && APPLYING.includes(state.stack.work) && state.stack.work !== "ROLLBACK";
  if (isBusy(state.stack) && hasHalted && !isBusy(row)) return { what: "Will not start, because of the failure" };
  const holder = state.lineage(row).findLast(isBusy) ?? state.stack;
  const wait = (row.paused_at || isBusy(row) || row.action === "INIT") && row.wait;
  const since = wait?.since ?? holder.started_at;
  const moments = { "next try": wait?.retry_at, deadline: wait?.until ?? state.stack.deadline };
  const ahead = Object.entries(moments).filter(([, moment]) => Date.parse(moment) > now());
  const times = [
    `for ${duration(now() - Date.parse(since))}`,
    ...ahead.map(([label, moment]) => `${label} in ${duration(Date.parse(moment) - now())}`),
  ];
  return { what: whatFor(state, row, blockers), times: times.join(" · ") };
}

function whatFor(state, row, blockers) {
  if (row.paused_at === "approval") return "Waiting for approval of its canary";
  if (row.paused_at) return `Paused at its ${row.paused_at} hook`;
  if (row.reason && (isBusy(row) || row.action === "INIT")) return row.reason;
  if (isBusy(row)) return row.is_nested ? "Waiting for what it holds" : "Under way";
  const failed = blockers.filter((each) => each.state === "FAILED" && !state.derive(unfinished).has(each.id));
  if (failed.length) return `Held up by ${listed(failed)}, which failed`;
  if (blockers.length) return `Waiting for ${listed(blockers)}`;
  const owner = state.owner(row);
  if (owner && !isBusy(owner)) return `Waiting for ${owner.name} to begin`;
  if (row.role === "retired") return "Waiting until nothing uses it";
  return row.batch && APPLYING.includes(owner?.action) ? `Waiting for batch ${count(row.batch)}` : "Waiting for its turn";
}

function listed(rows) {
  const names = [...new Set(rows.map((row) => row.name))].sort();
  const rest = names.splice(NAMES_LISTED).length;
  return new Intl.ListFormat("en").format(rest ? [...names, `${count(rest)} more`] : names);
}
