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
});
