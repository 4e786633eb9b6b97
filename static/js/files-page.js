import { byId, copyOf } from "./dom.js";
import "./dropping.js";
import { Editor } from "./editor.js";

const form = byId("files-form");
const editors = new WeakMap();
const OTHER_THAN_YAML = /\.(?!(ya?ml|json|template|hot|env)$)\w+$/i;

const boxes = () => [...form.querySelectorAll(".file")];
const pathOf = (box) => box.querySelector("input").value.trim();

/** Runs `work` once typing pauses, and never twice at once. */
function whenCalm(milliseconds, work) {
  let timer;
  let running = Promise.resolve();
  return () => {
    clearTimeout(timer);
    const mine = (timer = setTimeout(() => {
      running = running.then(() => mine === timer && work());
    }, milliseconds));
  };
}

/** Null if the server is away. The form works without it, and Continue checks all again. */
async function post(url, body) {
  body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  try {
    return await (await fetch(url, { method: "POST", body })).json();
  } catch {
    return null;
  }
}

let edition = 0;
const check = whenCalm(400, async () => {
  const [body, asked] = [new FormData(form), edition];
  for (const upload of form.querySelectorAll("[type=file], [name=dropped_path]")) body.delete(upload.name);
  const answer = form.elements.text.value.trim() ? await post(form.dataset.problems, body) : { problems: [] };
  if (asked !== edition) return;
  const paths = boxes().map(pathOf);
  const home = ({ file }) => Math.max(0, file ? paths.indexOf(file) : 0);
  boxes().forEach((box, index) => editors.get(box).mark((answer?.problems ?? []).filter((it) => home(it) === index)));
});

function edited() {
  edition++;
  check();
}

function equip(box) {
  const editor = new Editor(box.querySelector("textarea"));
  const colour = whenCalm(120, async () => {
    const [text, body] = [editor.field.value, new FormData()];
    body.set("text", text);
    const answer = text && !OTHER_THAN_YAML.test(pathOf(box)) ? await post(form.dataset.colours, body) : null;
    editor.colour(text, answer?.lines ?? []);
  });
  editors.set(box, editor);
  box.addEventListener("input", colour);
  new IntersectionObserver((entries, observer) => {
    if (!entries.some((it) => it.isIntersecting)) return;
    observer.disconnect();
    colour();
  }, { rootMargin: "600px" }).observe(box);
}

boxes().forEach(equip);
check();
form.addEventListener("input", edited);
form.addEventListener("change", ({ target }) => {
  if (target.name === "file_role" && target.value === "template") form.requestSubmit(byId("arrange"));
});

byId("add-file").addEventListener("click", () => {
  byId("files").append(copyOf("blank-file"));
  equip(byId("files").lastElementChild);
  byId("files").lastElementChild.querySelector("input").focus();
});

addEventListener("click", ({ target }) => {
  if (target.matches("[data-remove]")) {
    target.closest(".file").remove();
    byId("add-file").focus({ preventScroll: true });
    edited();
  }
  if (target.matches("[data-line]")) {
    editors.get(boxes().find((box) => pathOf(box) === target.dataset.file))?.goTo(Number(target.dataset.line));
  }
});
