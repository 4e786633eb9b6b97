import { confirm, plural } from "./dialogs.js";
import { byId } from "./dom.js";

const form = byId("apply");
let isConfirmed = form.dataset.destroys === "0";

byId("keep-sizes")?.addEventListener("change", ({ target }) => target.form.submit());

form.addEventListener("submit", async (event) => {
  if (isConfirmed) return;
  event.preventDefault();
  const doomed = plural(Number(form.dataset.destroys), "resource");
  const text = `It replaces, erases or deletes up to ${doomed}. What is stored on them will be lost.`;
  isConfirmed = await confirm("Apply this update?", text, "Apply and destroy");
  if (isConfirmed) form.requestSubmit();
});
