// A second click, while the first is on its way, would send the form twice.
const sent = new Set();

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if (sent.has(form)) event.preventDefault();
  sent.add(form);
  setTimeout(() => sent.delete(form), 10_000); // the user may have stopped it
});
addEventListener("pageshow", () => sent.clear());
