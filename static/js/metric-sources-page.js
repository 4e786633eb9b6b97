import { confirm } from "./dialogs.js";

/** @type {NodeListOf<HTMLFormElement>} */
const removals = document.querySelectorAll("form[data-removes]");

for (const form of removals) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = "Its credentials are deleted, and groups that follow it keep their size.";
    if (await confirm(`Remove ${form.dataset.removes}?`, text, "Remove")) form.submit();
  });
}
