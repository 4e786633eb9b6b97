import { autosave } from "./autosave.js";
import { complete } from "./completion.js";
import { confirm } from "./dialogs.js";
import { byId, copyOf } from "./dom.js";
import "./dropping.js";
import { Editor } from "./editor.js";
import { refreshSummary, watchProblems } from "./problems.js";

const OTHER_THAN_YAML = /\.(?!(ya?ml|json|template|hot|env)$)\w+$/i;

const form = /** @type {HTMLFormElement} */ (byId("files-form"));
/** @type {WeakMap<Element, Editor>} */
const editors = new WeakMap();
/** @type {Promise<import("./completion.js").Vocabulary | null>} */
const vocabulary = fetch(form.dataset.completions ?? "")
  .then((response) => response.json())
  .catch(() => null);

/** One box for each file. The main template's is first. */
const boxes = () => [...form.querySelectorAll(".file")];

/** @param {Element} box */
const fileIn = (box) => ({
  path: box.querySelector("input")?.value.trim() ?? "",
  role: box.querySelector("select")?.value ?? "template",
  text: box.querySelector("textarea")?.value ?? "",
});

/**
 * The editor of the file at `path`, or else the main template's.
 * @param {string | undefined} path
 */
const editorOf = (path) => editors.get(boxes().find((box) => path && fileIn(box).path === path) ?? boxes()[0]);

/** @param {Element} box */
function addEditor(box) {
  const field = /** @type {HTMLTextAreaElement} */ (box.querySelector("textarea"));
  const editor = new Editor(field, form.dataset.styleNonce ?? "", async (context) => {
    const [known, others] = [await vocabulary, boxes().filter((it) => it !== box)];
    return known && complete(context, known, fileIn(box), others.map(fileIn));
  });
  const followPath = () => editor.setLanguage(!OTHER_THAN_YAML.test(fileIn(box).path));
  box.querySelector("input")?.addEventListener("input", followPath);
  followPath();
  editors.set(box, editor);
}

boxes().forEach(addEditor);
autosave(form);

const check = watchProblems(form, ({ problems }, isEdited) => {
  const byEditor = Map.groupBy(fileIn(boxes()[0]).text.trim() ? problems : [], (it) => editorOf(it.file));
  for (const editor of boxes().map((box) => editors.get(box))) editor?.show(byEditor.get(editor) ?? []);
  if (isEdited) refreshSummary(problems, true);
});
check();

form.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement && target.value === "template") form.requestSubmit(byId("arrange"));
});

byId("add-file")?.addEventListener("click", () => {
  const box = copyOf("blank-file").firstElementChild;
  byId("files")?.append(box);
  addEditor(box);
  box.querySelector("input").focus();
});

byId("drafts")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const discard = /** @type {HTMLFormElement} */ (event.target);
  if (await confirm("Discard this draft?", "Its files and values will be lost. No stack changes.", "Discard")) discard.submit();
});

addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.matches("[data-remove]")) {
    target.closest(".file")?.remove();
    byId("add-file")?.focus({ preventScroll: true });
    form.dispatchEvent(new Event("input"));
  }
  if (target.matches("[data-line]")) editorOf(target.dataset.file)?.goTo(Number(target.dataset.line));
});
