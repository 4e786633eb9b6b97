import { byId, copyOf } from "./dom.js";

function goToLine(path, number) {
  const files = [...document.querySelectorAll(".file")];
  const editor = files.find((file) => file.querySelector("input").value === path)?.querySelector("textarea");
  if (!editor) return;
  const lines = editor.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  editor.scrollTop = (number - 4) * parseFloat(getComputedStyle(editor).lineHeight);
}

byId("add-file").addEventListener("click", () => {
  byId("files").append(copyOf("blank-file"));
  byId("files").lastElementChild.querySelector("input").focus();
});

addEventListener("click", ({ target }) => {
  if (target.matches("[data-remove]")) target.closest(".file").remove();
  if (target.matches("[data-line]")) goToLine(target.dataset.file, Number(target.dataset.line));
});
