import { byId, fill } from "./dom.js";

/** Resolves to whether the user went ahead. */
export function ask(dialogId, slots) {
  const dialog = byId(dialogId);
  fill(dialog, slots);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

export const confirm = (title, text, verb) => ask("confirm", { title, text, verb });
