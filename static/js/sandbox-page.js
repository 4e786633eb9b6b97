// The sandbox is a cloud like any other and announces nothing, so this page asks.

import { byId } from "./dom.js";

const EVERY = 1_000;
const inventory = byId("inventory");
let shown = "";

async function refresh() {
  const response = await fetch(inventory.dataset.source, { signal: AbortSignal.timeout(10_000) });
  if (response.redirected || [403, 404].includes(response.status)) location.reload(); // access has ended
  if (!response.ok) throw new Error(response.statusText);
  const html = await response.text();
  if (html === shown) return;
  const { formAction, value } = document.activeElement;
  inventory.innerHTML = shown = html; // escaped by the server's template
  const buttons = [...inventory.querySelectorAll("button")];
  buttons.find((each) => each.formAction === formAction && each.value === value)?.focus({ preventScroll: true });
}

while (true) {
  await new Promise((resolve) => setTimeout(resolve, EVERY));
  if (!document.hidden) byId("offline").hidden = await refresh().then(() => true, () => false);
}
