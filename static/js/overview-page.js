import { followRegions, morph } from "./regions.js";

const QUOTAS_EVERY = 30_000;
const UNREAD = '<p class="hint">They could not be loaded. Hearth will try again.</p>';

// A cloud announces no change of its quotas, so the page asks.
function loadQuotas() {
  if (document.hidden) return;
  for (const element of document.querySelectorAll("[data-quotas]")) {
    fetch(element.getAttribute("data-quotas") ?? "", { redirect: "error", signal: AbortSignal.timeout(QUOTAS_EVERY) })
      .then((response) => (response.ok ? response.text() : UNREAD))
      .catch(() => UNREAD)
      .then((html) => morph(element, html));
  }
}

followRegions();
loadQuotas();
setInterval(loadQuotas, QUOTAS_EVERY);
document.addEventListener("visibilitychange", loadQuotas);
