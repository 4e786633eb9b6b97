// A page's copy of one root stack: a snapshot, plus the changes that dashboard/feed.py sends.

export class StackState {
  sequence = 0;
  stack = null;
  resources = new Map();
  /** What the last operation deleted. */
  departed = new Map();
  /** The command of the last operation that touched a resource. */
  lastCommand = 0;
  /** A large stack's page arrives with a part of it. */
  isPartial = false;
  #derived = new Map();

  apply(message) {
    if (message.is_snapshot) {
      this.resources.clear();
      this.departed.clear();
      this.lastCommand = 0;
    }
    for (const resource of message.resources) this.resources.set(resource.id, resource);
    for (const id of message.removed) this.resources.delete(id);
    for (const resource of message.departed) this.departed.set(resource.id, resource);
    for (const { command } of [...message.resources, ...message.departed]) {
      this.lastCommand = Math.max(this.lastCommand, command);
    }
    for (const [id, { command }] of this.departed) if (command < this.lastCommand) this.departed.delete(id);
    this.sequence = message.sequence;
    this.stack = message.stack;
    this.isPartial = Boolean(message.is_partial);
    this.#derived.clear();
  }

  /** `compute(this)`, worked out once for each message. */
  derive(compute) {
    if (!this.#derived.has(compute)) this.#derived.set(compute, compute(this));
    return this.#derived.get(compute);
  }

  /** The resources of a stack, oldest first. */
  of(stackId) {
    return this.derive(byStack).get(stackId) ?? [];
  }

  /** A nested stack's id is the physical id of its resource. */
  inside(resource) {
    return resource.is_nested ? this.of(resource.physical_id) : [];
  }

  owner(resource) {
    return this.derive(owners).get(resource.stack_id);
  }

  /** From the top level down to the resource itself. */
  lineage(resource) {
    const owner = this.owner(resource);
    return owner ? [...this.lineage(owner), resource] : [resource];
  }

  path(resource) {
    return this.lineage(resource).map(({ name }) => name).join(" > ");
  }

  /** A mark changes a status and takes no time, so the row's times then mean nothing. */
  isTimed(resource) {
    return Boolean(resource.started_at) && (resource.action !== "CHECK" || this.stack.action === "CHECK");
  }

  link({ id }) {
    return `/stacks/${this.stack.id}/resources/${id}/`;
  }

  /** How many resources it holds in each condition, at any depth. */
  health(resource) {
    return this.derive(healths).get(resource.physical_id) ?? {};
  }

  /** Its own condition, unless what it holds says more: a member is unwell, or none is to blame. */
  worst(resource) {
    if (resource.is_secondary_failure && !this.derive(culprits).has(resource)) return "cut_short";
    const below = resource.is_nested && resource.condition === "complete" ? this.health(resource) : {};
    return TROUBLES.find((condition) => below[condition]) ?? resource.condition;
  }

  isTroubled(resource) {
    return TROUBLES.includes(this.worst(resource));
  }

  /** How many of them there are in each condition, each by its worst. */
  tally(resources) {
    const counts = {};
    for (const resource of resources) {
      const condition = this.worst(resource);
      counts[condition] = (counts[condition] ?? 0) + 1;
    }
    return counts;
  }

  /** For sorting: what needs attention comes first. */
  urgency(resource) {
    return URGENCY[this.worst(resource)] ?? Object.keys(URGENCY).length;
  }

  mostUrgentFirst(resources) {
    const ranks = Map.groupBy(resources, (resource) => this.urgency(resource));
    return [...ranks.keys()].sort().flatMap((rank) => ranks.get(rank));
  }
}

const TROUBLES = ["failed", "drifted"];
const URGENCY = { failed: 0, drifted: 1, in_progress: 2, cut_short: 3 };

export const oldestFirst = (a, b) => a.position - b.position || (a.id < b.id ? -1 : 1);

function byStack({ resources }) {
  return Map.groupBy([...resources.values()].sort(oldestFirst), (resource) => resource.stack_id);
}

function owners({ resources, departed }) {
  const nested = [...resources.values(), ...departed.values()].filter((each) => each.is_nested);
  return new Map(nested.map((resource) => [resource.physical_id, resource]));
}

/** What failed on its own, and all that holds it. */
function culprits(state) {
  const own = [...state.resources.values()].filter((each) => each.state === "FAILED" && !each.is_secondary_failure);
  return new Set(own.flatMap((each) => state.lineage(each)));
}

function healths(state) {
  const found = new Map();
  for (const resource of state.resources.values()) {
    for (let each = resource.is_nested ? null : resource; each; each = state.owner(each)) {
      if (!found.has(each.stack_id)) found.set(each.stack_id, {});
      const counts = found.get(each.stack_id);
      counts[resource.condition] = (counts[resource.condition] ?? 0) + 1;
    }
  }
  return found;
}
