// Keeps the warning about a project's credentials current. A check follows each failure.

const REFRESH_MS = 10_000;

/** @param {HTMLElement} holder */
function keepCurrent(holder) {
  let shown = "";
  setInterval(async () => {
    if (document.hidden) return;
    const response = await fetch(holder.dataset.source ?? "", { redirect: "error" }).catch(() => null);
    if (!response?.ok) return; // the page reports a lost connection or sign-in by itself
    const markup = await response.text();
    if (markup !== shown) holder.innerHTML = markup;
    shown = markup;
  }, REFRESH_MS);
}

const holder = document.getElementById("credentials-warning");
if (holder) keepCurrent(holder);
