// Sends dropped files, or a chosen folder, with their paths. The server reads and arranges them.

import { byId } from "./dom.js";

const [zone, form] = [byId("drop"), byId("files-form")];
const [mostFiles, fileBytes, requestBytes] = ["mostFiles", "fileBytes", "requestBytes"].map((it) => Number(zone.dataset[it]));
const OVERHEAD_BYTES = 500; // of each part of a request

const isTooling = (folder) => folder.startsWith(".") || ["node_modules", "__pycache__"].includes(folder);
const ask = (entry, method) => new Promise((resolve, reject) => entry[method](resolve, reject));

async function gather(entry, found, isTop = false) {
  if (entry.isFile) return found.push({ path: entry.fullPath.slice(1), file: await ask(entry, "file") });
  if (isTooling(entry.name) && !isTop) return;
  const reader = entry.createReader();
  // A reader gives a folder's entries in batches, and then an empty one.
  for (let batch; found.length <= mostFiles && (batch = await ask(reader, "readEntries")).length; ) {
    for (const inner of batch) await gather(inner, found);
  }
}

function refuse(reason) {
  byId("drop-refusal").textContent = `${reason} Nothing was added.`;
  zone.scrollIntoView({ block: "nearest" });
}

function send(found) {
  const small = found.filter(({ file }) => file.size <= fileBytes);
  const typed = [...form.querySelectorAll("textarea")].map((it) => new Blob([it.value]));
  const bytes = [...small.map((it) => it.file), ...typed].reduce((sum, it) => sum + it.size + OVERHEAD_BYTES, 0);
  const advice = "Choose a folder that holds only this stack's files.";
  if (!found.length) return refuse("There are no files in that.");
  if (found.length > mostFiles) return refuse(`That is more than ${mostFiles.toLocaleString()} files. ${advice}`);
  if (bytes > requestBytes) return refuse(`That is more than ${requestBytes.toLocaleString()} bytes. ${advice}`);
  const files = new DataTransfer();
  for (const { file } of small) files.items.add(file);
  byId("dropped").files = files.files;
  for (const earlier of form.querySelectorAll("[name=dropped_path]")) earlier.remove();
  for (const { path } of new Set([...small, ...found])) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "dropped_path", value: path }));
  }
  form.requestSubmit(byId("arrange"));
}

byId("choose-folder").addEventListener("click", () => byId("folder").click());
byId("folder").addEventListener("change", ({ target }) => {
  const found = [...target.files].map((file) => ({ path: file.webkitRelativePath, file }));
  target.value = "";
  send(found.filter(({ path }) => !path.split("/").slice(1, -1).some(isTooling)));
});

const bringsFiles = (event) => event.dataTransfer.types.includes("Files");

addEventListener("dragover", (event) => {
  if (!bringsFiles(event)) return;
  event.preventDefault();
  zone.classList.add("is-near");
});
addEventListener("dragleave", (event) => event.relatedTarget || zone.classList.remove("is-near"));
addEventListener("drop", async (event) => {
  if (!bringsFiles(event)) return;
  event.preventDefault();
  zone.classList.remove("is-near");
  // The items are gone once this handler first waits.
  const items = [...event.dataTransfer.items].map((it) => [it.webkitGetAsEntry(), it.getAsFile()]);
  const found = [];
  try {
    for (const [entry, file] of items) {
      if (entry) await gather(entry, found, true);
      else if (file) found.push({ path: file.name, file });
    }
  } catch (error) {
    return refuse(`The browser could not read a file: ${error.message}`);
  }
  send(found);
});
