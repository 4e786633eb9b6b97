// The question before anything is destroyed. The server checks the answer too.

import { ask } from "./dialogs.js";
import { find } from "./find.js";

/**
 * Resolves to the stack's name once the user has typed it, or to "" if they back out.
 * @param {{title: string, text: string, verb: string}} question
 */
export async function askForName(question) {
  const name = find("#stack-name", HTMLElement).textContent;
  const field = find("#typed-name", HTMLInputElement);
  const button = find("#confirm-name [value=yes]", HTMLButtonElement);
  field.value = "";
  button.disabled = true;
  field.oninput = () => {
    button.disabled = field.value.trim() !== name;
  };
  return (await ask("confirm-name", question)) ? field.value.trim() : "";
}
