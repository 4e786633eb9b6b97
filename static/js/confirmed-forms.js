// For pages of plain forms that create and revoke access.

import { confirm } from "./dialogs.js";

/** @type {NodeListOf<HTMLFormElement>} */
const forms = document.querySelectorAll("form[data-confirm]");

for (const form of forms) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { confirm: question, effect, verb } = form.dataset;
    if (await confirm(question, effect, verb)) form.submit();
  });
}

// A new secret is shown in the response to a POST. A reload must not send that POST again.
const address = document.querySelector("[data-shown-once]")?.getAttribute("data-shown-once");
if (address) history.replaceState(null, "", address);
