// A page's copy of one root stack: a snapshot, plus the changes that dashboard/feed.py sends.

const EVENTS_KEPT = 200;

export class StackState {
  sequence = 0;
  stack = null;
  resources = new Map();
  events = [];

  apply(message) {
    if (message.is_snapshot) {
      this.resources.clear();
      this.events = [];
    }
    for (const resource of message.resources) this.resources.set(resource.id, resource);
    for (const id of message.removed) this.resources.delete(id);
    this.events = [...this.events, ...message.events].slice(-EVENTS_KEPT);
    this.sequence = message.sequence;
    this.stack = message.stack;
  }

  /** The resources of each stack. A nested stack's id is the physical id of its resource. */
  byStack() {
    return Map.groupBy(this.resources.values(), (resource) => resource.stack_id);
  }
}
