// CodeMirror in place of a file's text area, which stays in the form and follows every edit.

import * as cm from "../vendor/codemirror/codemirror.js";
import { problemItem } from "./problems.js";

/** @import { Problem } from "./problems.js" */

const INVISIBLE = /[\u00a0\u2000-\u200f\u202f\u205f\u2060\u3000]/g;

/**
 * Left to itself, Chrome keeps the replaced text's colour in a `style` attribute, which the content
 * security policy blocks and reports.
 * @param {InputEvent} event
 * @param {cm.EditorView} view
 */
function typeOverSelection({ inputType, data }, view) {
  if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

export class Editor {
  #view;
  #language = new cm.Compartment();
  #yaml;
  #faults = Object.assign(document.createElement("ul"), { className: "faults", ariaLive: "polite" });
  #listed = "[]";

  /**
   * @param {HTMLTextAreaElement} field
   * @param {string} styleNonce
   * @param {(context: cm.CompletionContext) => Promise<cm.CompletionResult | null>} complete
   */
  constructor(field, styleNonce, complete) {
    const [label] = field.labels;
    /** @type {Record<string, string>} */
    const name = label ? { "aria-labelledby": label.id } : { "aria-label": field.ariaLabel ?? "" };
    this.#yaml = [cm.yaml(), cm.autocompletion({ override: [complete], icons: false })];
    this.#view = new cm.EditorView({
      doc: field.value,
      extensions: [
        cm.EditorView.cspNonce.of(styleNonce),
        cm.EditorView.contentAttributes.of({ ...name, "aria-describedby": "editor-keys", tabindex: "0" }),
        // Tab is not bound, so it moves the focus as everywhere else.
        cm.keymap.of([...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap, { key: "F8", run: cm.nextDiagnostic }]),
        cm.history(),
        cm.lintGutter(),
        cm.lineNumbers(),
        cm.bracketMatching(),
        cm.highlightSpecialChars({ addSpecialChars: INVISIBLE }),
        cm.syntaxHighlighting(cm.classHighlighter),
        field.placeholder ? cm.placeholder(field.placeholder) : [],
        this.#language.of([]),
        cm.EditorView.domEventHandlers({
          beforeinput: typeOverSelection,
          // The page takes a dropped file. CodeMirror would insert its text.
          drop: (event) => Boolean(event.dataTransfer?.types.includes("Files")),
        }),
        cm.EditorView.updateListener.of(({ docChanged, state }) => {
          if (!docChanged) return;
          field.value = state.doc.toString();
          field.dispatchEvent(new Event("input", { bubbles: true }));
        }),
      ],
    });
    // Only the text area's event counts as an edit, and not typing in the search panel.
    this.#view.dom.addEventListener("input", (event) => event.stopPropagation());
    field.after(this.#view.dom, this.#faults);
    if (document.activeElement === field) this.#view.focus();
    field.hidden = true;
    field.removeAttribute("aria-label");
    label?.removeAttribute("for");
    label?.addEventListener("click", () => this.#view.focus());
  }

  /** @param {boolean} isYaml */
  setLanguage(isYaml) {
    this.#view.dispatch({ effects: this.#language.reconfigure(isYaml ? this.#yaml : []) });
  }

  /**
   * Marks the problems at their lines, and lists them below the text.
   * @param {Problem[]} problems
   */
  show(problems) {
    const marks = problems.flatMap(({ line, severity, text }) => (line ? { ...this.#textOf(line), severity, message: text } : []));
    this.#view.dispatch(cm.setDiagnostics(this.#view.state, marks));
    if (JSON.stringify(problems) === this.#listed) return; // or a screen reader says them again
    this.#listed = JSON.stringify(problems);
    const items = problems.map((it) =>
      problemItem(it, { link: it.line ? `Line ${it.line}` : "", text: it.severity === "error" ? it.text : `Warning: ${it.text}` }),
    );
    this.#faults.replaceChildren(...items);
  }

  /** @param {number} line */
  goTo(line) {
    const { from, to } = this.#textOf(line);
    this.#view.dispatch({ selection: { anchor: from, head: to }, effects: cm.EditorView.scrollIntoView(from, { y: "center" }) });
    this.#view.focus();
  }

  /**
   * The range of a line without its indentation.
   * @param {number} number
   */
  #textOf(number) {
    const { doc } = this.#view.state;
    const { from, to, text } = doc.line(Math.min(number, doc.lines));
    return { from: from + Math.max(0, text.search(/[^ ]/)), to };
  }
}
