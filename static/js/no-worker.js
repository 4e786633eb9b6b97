// A worker that dies announces nothing, so every page asks.

import { byId } from "./dom.js";

const EVERY = 5_000;
const notice = byId("no-worker");

async function ask() {
  if (document.hidden) return;
  try {
    const response = await fetch(notice.dataset.source, { signal: AbortSignal.timeout(EVERY) });
    notice.hidden = (await response.json()).status !== "no worker";
  } catch {
    // The site is out of reach, which says nothing of the workers.
  }
}

setInterval(ask, EVERY);
document.addEventListener("visibilitychange", ask);
