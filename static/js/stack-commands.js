// What the stack page's buttons do.

import { ask } from "./dialogs.js";
import { byId, fill } from "./dom.js";
import { send } from "./stack-requests.js";
import { isBusy } from "./status.js";
import { toast } from "./toasts.js";

/** Shows the element's button for a command if it `applies`, and returns it. A reader has none. */
export function offer(element, { stack }, command, applies) {
  const button = element.querySelector(`[data-command="${command}"]`);
  if (!button) return;
  button.hidden = !applies;
  button.title = stack.refusals[command] ?? "";
  button.disabled = Boolean(button.title);
  return button;
}

export const commands = {
  suspend: () => send("suspend"),

  resume: () => send("resume"),

  check: () => send("check"),

  delete: () => send("delete"),

  async cancel({ stack: { action, name, refusals } }) {
    Object.assign(byId("rollback"), { checked: false, disabled: Boolean(refusals.rollback) });
    const title = `Cancel the ${action.toLowerCase()} of ${name}?`;
    if (await ask("cancel", { title, obstacle: refusals.rollback })) {
      await send("cancel", { rollback: byId("rollback").checked });
    }
  },

  unhook: (state, { id, paused_at }) => send("unhook", { resource: id, hook: paused_at }),

  approve: (state, { id }) => send("unhook", { resource: id, hook: "approval" }),

  reject: () => send("cancel", { rollback: true }),

  protect: (state, member) =>
    send("protect", { resource: state.owner(member).id, member: member.name, enabled: !member.member_state?.is_protected }),

  async remove(state, member) {
    const group = state.owner(member);
    const mustWait = [state.stack, state.resources.get(group.id)].some((each) => each && isBusy(each));
    if ((await send("remove", { resource: group.id, member: member.name })) && mustWait) {
      toast(`${member.name} will be removed when the running work ends.`, "");
    }
  },

  mark: (state, { id, tainted }) => send("mark", { resource: id, unhealthy: !tainted }),

  async replace(state, member) {
    if (state.owner(member).sizing) return send("replace", { resource: member.id });
    // Only an update replaces the members of a group that does not scale, so it needs a plan.
    if (await send("mark", { resource: member.id, unhealthy: true })) byId("repair").submit();
  },

  async copy() {
    const address = byId("webhook").querySelector(".address");
    getSelection().selectAllChildren(address); // a page without TLS has no clipboard
    await navigator.clipboard?.writeText(address.textContent);
    fill(byId("webhook"), { copied: navigator.clipboard ? "Copied." : "Selected. Copy it with the keyboard." });
  },

  signal: (state, { id }) => send("signal", { resource: id }),

  async webhook(state, { id, name }) {
    let answer = await send("webhook", { resource: id });
    while (answer && (await ask("webhook", { title: `The webhook of ${name}`, url: answer.url, copied: "" }))) {
      answer = await send("webhook", { resource: id, rotate: true });
    }
  },

  async resize(state, { id, name, sizing: { min, size, max } }) {
    Object.assign(byId("size"), { min, max, value: size });
    const label = `Members, from ${min} to ${max}`;
    if (!(await ask("resize", { title: `Resize ${name}`, label }))) return;
    const wanted = byId("size").valueAsNumber;
    const mustWait = [state.stack, state.resources.get(id)].some((each) => each && isBusy(each));
    if ((await send("resize", { resource: id, size: wanted })) && mustWait) {
      toast(`${name} will be resized to ${wanted} when the running work ends.`, "");
    }
  },
};
