import { askForName } from "./confirm-name.js";
import { byId } from "./dom.js";
import { plural } from "./words.js";

const form = byId("apply");
let isConfirmed = form.dataset.destroys === "0";

for (const option of byId("options").elements) {
  option.addEventListener("change", () => option.form.submit());
  // It may have been ticked before this script arrived.
  if (option.checked !== option.defaultChecked) option.form.submit();
}

// A plan that destroys comes with its button disabled, so that no click can beat the question.
form.querySelector("button")?.removeAttribute("disabled");
form.addEventListener("submit", async (event) => {
  if (isConfirmed) return;
  event.preventDefault();
  const doomed = plural(Number(form.dataset.destroys), "resource");
  const saved = form.elements.back_up ? ", but each volume is backed up first" : "";
  const text = `It replaces, erases or deletes up to ${doomed}. What is stored on them will be lost${saved}.`;
  form.elements.confirm.value = await askForName({ title: "Apply this update?", text, verb: "Apply and destroy" });
  isConfirmed = Boolean(form.elements.confirm.value);
  if (isConfirmed) form.requestSubmit();
});
