// A real text area with unseen letters, over a layer that draws them in colour. Forms, the
// keyboard and undo thus work as ever. Only the lines in view are drawn.

import { copyOf, fill, oncePerFrame } from "./dom.js";

const span = (className, textContent) => Object.assign(document.createElement("span"), { className, textContent });

/** An edited line keeps what it can of its colours until the new ones come. */
function carriedOver(pieces, text) {
  const kept = [];
  let done = 0;
  for (const [kind, piece] of pieces ?? []) {
    if (!text.startsWith(piece, done)) return [...kept, [kind, text.slice(done)]];
    kept.push([kind, piece]);
    done += piece.length;
  }
  return [...kept, [kept.at(-1)?.[0] ?? "", text.slice(done)]];
}

export class Editor {
  #lines = [];
  #pieces = [];
  #problems = [];

  constructor(field) {
    const parts = copyOf("editor");
    const hadFocus = document.activeElement === field;
    this.field = field;
    [this.numbers, this.layer, this.faults] = [".numbers", ".layer", ".faults"].map((it) => parts.querySelector(it));
    field.before(parts);
    this.layer.after(field);
    if (hadFocus) field.focus();
    this.draw = oncePerFrame(() => this.#draw());
    field.addEventListener("input", () => this.#follow());
    field.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(this.draw).observe(field);
    this.#follow();
  }

  /** `pieces` has each line's, for the text as it was when they were asked for. */
  colour(text, pieces) {
    if (text !== this.field.value) return;
    this.#pieces = this.#lines.map((_, index) => pieces[index]);
    this.draw();
  }

  mark(problems) {
    if (JSON.stringify(problems) === JSON.stringify(this.#problems)) return; // or it is read out again
    this.#problems = problems;
    this.field.ariaInvalid = String(problems.some((it) => it.severity === "error"));
    this.faults.replaceChildren(...problems.map((it) => this.#fault(it)));
    this.draw();
  }

  goTo(number) {
    const start = this.#lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
    this.field.focus();
    this.field.setSelectionRange(start, start + (this.#lines[number - 1]?.length ?? 0));
    this.field.scrollTop = (number - 4) * this.#lineHeight;
  }

  get #lineHeight() {
    return parseFloat(getComputedStyle(this.field).lineHeight);
  }

  #fault({ line, severity, text }) {
    const item = copyOf("fault").firstElementChild;
    item.className = severity;
    fill(item, { place: line && `Line ${line}`, text: severity === "error" ? text : `Warning: ${text}` });
    item.querySelector("button").addEventListener("click", () => this.goTo(line));
    return item;
  }

  #follow() {
    const [old, lines] = [this.#lines, this.field.value.split("\n")];
    const most = Math.min(old.length, lines.length);
    let [head, tail] = [0, 0];
    while (head < most && old[head] === lines[head]) head++;
    while (tail < most - head && old.at(-1 - tail) === lines.at(-1 - tail)) tail++;
    const edited = lines.slice(head, lines.length - tail);
    this.#pieces = [
      ...this.#pieces.slice(0, head),
      ...edited.map((text, index) => (index ? undefined : carriedOver(this.#pieces[head], text))),
      ...this.#pieces.slice(old.length - tail),
    ];
    this.#lines = lines;
    this.draw();
  }

  #draw() {
    const { scrollTop, scrollLeft, clientHeight } = this.field;
    const height = this.#lineHeight;
    const first = Math.max(0, Math.floor(scrollTop / height) - 1);
    const shown = this.#lines.slice(first, first + Math.ceil(clientHeight / height) + 2);
    const [rows, numbers] = [[], []];
    for (const [offset, text] of shown.entries()) {
      const number = first + offset + 1;
      const problem = this.#problems.find((it) => Math.min(it.line, this.#lines.length) === number);
      const row = span(problem?.severity ?? "", "");
      row.dataset.number = number;
      for (const [kind, piece] of this.#pieces[number - 1] ?? [["", text]]) row.append(span(kind, piece));
      if (problem) row.append(span("remark", problem.text));
      rows.push(row);
      numbers.push(span(row.className, number));
    }
    this.layer.replaceChildren(...rows);
    this.numbers.replaceChildren(...numbers);
    this.numbers.parentElement.style.setProperty("--up", `${first * height - scrollTop}px`);
    this.layer.style.setProperty("--left", `${-scrollLeft}px`);
  }
}
