// Sends dropped files, or a chosen folder, with their paths. The server reads and arranges them.

import { byId } from "./dom.js";

const [zone, form] = [byId("drop"), byId("files-form")];
const [mostFiles, fileBytes, requestBytes] = ["mostFiles", "fileBytes", "requestBytes"].map((it) => Number(zone.dataset[it]));
const OVERHEAD_BYTES = 500; // of each part of a request

const DOCUMENT = /\.(ya?ml|json|template|hot|env)$/i;

const isTooling = (folder) => folder.startsWith(".") || ["node_modules", "__pycache__"].includes(folder);
const toolingAbove = (path) => path.split("/").slice(1, -1).find(isTooling);
const ask = (entry, method) => new Promise((resolve, reject) => entry[method](resolve, reject));

/** Lists each file below the entry, with a way to open it. */
async function gather(entry, listed, room = { left: mostFiles }) {
  const path = entry.fullPath.slice(1);
  if (entry.isFile) {
    if (!toolingAbove(path)) room.left--;
    return listed.push({ path, open: () => ask(entry, "file") });
  }
  const reader = entry.createReader();
  // A reader gives a folder's entries in batches, and then an empty one.
  for (let batch; room.left >= 0 && (batch = await ask(reader, "readEntries")).length; ) {
    for (const inner of batch) await gather(inner, listed, room);
  }
}

/** Opens the files, but for those in a folder such as .git that neither a template nor the form names. */
async function opened(listed) {
  const found = [];
  let names = [...form.querySelectorAll("textarea, [name=file_path]")].map((it) => it.value).join("\n");
  const isWanted = ({ path }) => {
    const folder = toolingAbove(path);
    return !folder || (names.includes(`${folder}/`) && names.includes(path.split("/").at(-1).split("'")[0]));
  };
  const waiting = new Set(listed);
  for (let batch; (batch = [...waiting].filter(isWanted)).length && found.length <= mostFiles; ) {
    for (const it of batch) {
      const file = await it.open();
      waiting.delete(it);
      found.push({ path: it.path, file });
      if (DOCUMENT.test(it.path) && file.size <= fileBytes) names += await file.text();
    }
  }
  return found;
}

function refuse(reason) {
  byId("drop-refusal").textContent = `${reason} Nothing was added.`;
  zone.scrollIntoView({ block: "nearest" });
}

const unreadable = (error) => refuse(`The browser could not read a file: ${error.message}`);

function send(found) {
  const small = found.filter(({ file }) => file.size <= fileBytes);
  const typed = [...form.querySelectorAll("textarea, [name$=original]")].map((it) => new Blob([it.value]));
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
  const listed = [...target.files].map((file) => ({ path: file.webkitRelativePath, open: () => file }));
  target.value = "";
  opened(listed).then(send, unreadable);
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
  const listed = [];
  try {
    for (const [entry, file] of items) {
      if (entry) await gather(entry, listed);
      else if (file) listed.push({ path: file.name, open: () => file });
    }
    send(await opened(listed));
  } catch (error) {
    unreadable(error);
  }
});
