// What the stack page's buttons do. Each asks first if it may destroy something.

import { ask, confirm } from "./dialogs.js";
import { byId, fill } from "./dom.js";
import { isBusy } from "./status.js";
import { toast } from "./toasts.js";
import { plural } from "./words.js";

/** Resolves to the answer, or to nothing once it has shown why there is none. */
export async function send(command, fields = {}) {
  const csrfmiddlewaretoken = document.querySelector("[name=csrfmiddlewaretoken]").value;
  const body = new URLSearchParams({ ...fields, csrfmiddlewaretoken });
  try {
    const response = await fetch(`${byId("live").dataset.page}${command}/`, { method: "POST", body });
    const answer = await response.json();
    if (response.ok) return answer;
    toast(answer.error, "error");
  } catch {
    toast("Hearth did not confirm that. Reload the page, and see whether it happened.", "error");
  }
}

/** Disables a command's button, with the reason, if the stack's status rules it out. */
export function drawObstacle(button, { obstacles }) {
  button.title = obstacles[button.dataset.command] ?? "";
  button.disabled = Boolean(button.title);
}

/** Shows the element's button for a command if it `applies`, and returns it. A reader has none. */
export function offer(element, { stack }, command, applies) {
  const button = element.querySelector(`[data-command="${command}"]`);
  if (!button) return;
  button.hidden = !applies;
  drawObstacle(button, stack);
  return button;
}

export const commands = {
  suspend: () => send("suspend"),

  resume: () => send("resume"),

  check: () => send("check"),

  async cancel({ stack: { action, name, obstacles } }) {
    Object.assign(byId("rollback"), { checked: false, disabled: Boolean(obstacles.rollback) });
    const title = `Cancel the ${action.toLowerCase()} of ${name}?`;
    if (await ask("cancel", { title, obstacle: obstacles.rollback })) {
      await send("cancel", { rollback: byId("rollback").checked });
    }
  },

  unhook: (state, { id, paused_at }) => send("unhook", { resource: id, hook: paused_at }),

  approve: (state, { id }) => send("unhook", { resource: id, hook: "approval" }),

  async reject({ stack }, { name }) {
    const text = `The canary is deleted, and the whole update of ${stack.name} is rolled back.`;
    if (await confirm(`Reject the canary of ${name}?`, text, "Reject and roll back")) await send("cancel", { rollback: true });
  },

  protect: (state, member) =>
    send("protect", { resource: state.owner(member).id, member: member.name, enabled: !member.member_state?.is_protected }),

  async remove(state, member) {
    const group = state.owner(member);
    const { min, size } = group.sizing;
    const then = size > min ? `The group shrinks to ${size - 1}, until a rule needs more.` : "The group is at its minimum, so it gets a new member.";
    const text = `It is drained and destroyed${member.member_state?.is_protected ? ", although it is protected" : ""}. ${then}`;
    if (!(await confirm(`Remove ${member.name}?`, text, "Remove it"))) return;
    const mustWait = [state.stack, state.resources.get(group.id)].some((each) => each && isBusy(each));
    if ((await send("remove", { resource: group.id, member: member.name })) && mustWait) {
      toast(`${member.name} will be removed when the running work ends.`, "");
    }
  },

  async mark(state, { id, name, condemned }) {
    const text = "The next update replaces it. So does the next resize of a group that it is in.";
    if (!condemned && !(await confirm(`Mark ${name} unhealthy?`, text, "Mark it"))) return;
    await send("mark", { resource: id, unhealthy: !condemned });
  },

  async replace(state, member) {
    if (!state.owner(member).sizing) {
      // Only an update replaces the members of a group that does not scale, so it needs a plan.
      const text = "It is marked unhealthy, and you see the plan of the update that replaces it.";
      if (!(await confirm(`Replace ${member.name}?`, text, "Mark it"))) return;
      if (await send("mark", { resource: member.id, unhealthy: true })) byId("repair").submit();
      return;
    }
    const text = "It is destroyed and a new member is made. So is any other member that has failed.";
    if (await confirm(`Replace ${member.name}?`, text, "Replace it")) await send("replace", { resource: member.id });
  },

  async copy() {
    const address = byId("webhook").querySelector(".address");
    getSelection().selectAllChildren(address); // a page without TLS has no clipboard
    await navigator.clipboard?.writeText(address.textContent);
    fill(byId("webhook"), { copied: navigator.clipboard ? "Copied." : "Selected. Copy it with the keyboard." });
  },

  async delete({ stack, resources, isPartial }) {
    const doomed = isPartial ? "all its resources" : `its ${plural(resources.size, "resource")}`;
    const text = `This destroys ${doomed}, and cannot be undone.`;
    if (await confirm(`Delete ${stack.name}?`, text, "Delete the stack")) await send("delete");
  },

  async signal(state, { id, name, policy }) {
    const text = `${policy.effect}. Any members that it removes are destroyed.`;
    if (policy.may_shrink && !(await confirm(`Signal ${name}?`, text, "Send the signal"))) return;
    await send("signal", { resource: id });
  },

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
    const lost = (state.resources.get(id)?.sizing.size ?? 0) - wanted; // it may have scaled meanwhile
    const text = `This destroys ${plural(lost, "member")}: failed ones first, then the oldest.`;
    if (lost > 0 && !(await confirm(`Shrink ${name} to ${wanted}?`, text, "Shrink the group"))) return;
    const mustWait = [state.stack, state.resources.get(id)].some((each) => each && isBusy(each));
    if ((await send("resize", { resource: id, size: wanted })) && mustWait) {
      toast(`${name} will be resized to ${wanted} when the running work ends.`, "");
    }
  },
};
