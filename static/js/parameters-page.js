import { autosave } from "./autosave.js";
import { byId } from "./dom.js";
import { refreshFieldErrors, refreshSummary, watchProblems } from "./problems.js";

const form = byId("parameters-form");

// A typed value and the boxes that say what a blank means exclude each other.
form.addEventListener("input", ({ target }) => {
  for (const other of target.closest(".field")?.querySelectorAll("[name*=parameter-]") ?? []) {
    if (other === target) continue;
    if (other.type === "checkbox") other.checked = false;
    else if (target.checked) other.value = "";
  }
});
autosave(form);
if (document.querySelector("#errors, .field-error")) {
  watchProblems(form, ({ fields, problems }) => {
    refreshFieldErrors(form, fields);
    if (problems) refreshSummary(problems);
  });
}

// A one-line field would silently join the lines of a pasted key or script, so it gives way.

addEventListener("paste", (event) => {
  const field = event.target;
  const text = event.clipboardData.getData("text");
  if (!field.matches("input[name^=parameter-]") || !text.trim().includes("\n")) return;
  event.preventDefault();
  const editor = document.createElement("textarea");
  Object.assign(editor, { id: field.id, name: field.name, value: field.value, rows: 6, spellcheck: false });
  editor.classList.toggle("secret", field.type === "password");
  editor.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
  field.replaceWith(editor);
  editor.focus();
  editor.dispatchEvent(new Event("input", { bubbles: true }));
});

// The field stays, since the cloud may list only some of what it has, or nothing at all.
function offer(field, choices) {
  if (!choices.length || !field.isConnected) return;
  const isList = "list" in field.dataset;
  const picker = document.createElement("select");
  picker.ariaLabel = "Choose from the cloud";
  picker.ariaDescribedByElements = [...field.labels];
  picker.append(new Option(isList ? "Add…" : "Choose…", ""), ...choices.map((it) => new Option(it, it)));
  const follow = () => (picker.value = !isList && choices.includes(field.value) ? field.value : "");
  picker.addEventListener("change", () => {
    const kept = isList ? field.value.split(",").filter(Boolean) : [];
    if (picker.value) field.value = [...new Set([...kept, picker.value])].join(",");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  });
  field.addEventListener("input", follow);
  follow();
  field.after(picker);
  field.parentElement.classList.add("has-choices");
}

const fields = document.querySelectorAll("[data-constraint]");
for (const [constraint, alike] of Map.groupBy(fields, (field) => field.dataset.constraint)) {
  fetch(`${alike[0].form.dataset.choices}?${new URLSearchParams({ constraint })}`)
    .then((answer) => answer.json())
    .then(({ choices }) => alike.forEach((field) => offer(field, choices)), () => {});
}
