import { confirm } from "./dialogs.js";

for (const form of document.querySelectorAll("[data-revokes]")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = "Whatever uses it loses its access at once. This cannot be undone.";
    if (await confirm(`Revoke ${form.dataset.revokes}?`, text, "Revoke")) form.submit();
  });
}

// Else a reload would ask to create the credential again.
history.replaceState(null, "", location.href);
