// A stack's events as a list of operations, each of which opens to a line per resource and action.

/**
 * These come from dashboard/presenters/operations.py.
 * @typedef {{started_at: string, finished_at: string | null, condition: string}} Timed
 * @typedef {Timed & Record<"key" | "title" | "by" | "outcome" | "counts" | "note" | "cause", string>
 *   & {lines?: Line[], has_more?: boolean}} Operation
 * @typedef {Timed & Record<"resource_id" | "name" | "path" | "action" | "state" | "reason", string>
 *   & {number: number, label?: string, is_rollback: boolean}} Line
 */

import { fill, reconcile } from "./dom.js";
import { Facts } from "./facts.js";
import { find } from "./find.js";
import { drawIcon, statusLabel } from "./status.js";
import { drawTime, elapsed } from "./time.js";

const FIRST_LINES = 50;
const MOST_SHOWN = 3200;
/** @type {Record<string, string>} */
const DONE = { CREATE: "Created", ADOPT: "Adopted", UPDATE: "Changed", DELETE: "Deleted", SUSPEND: "Suspended", RESUME: "Resumed", CHECK: "Checked" };

export class Operations {
  #list = find("#events", HTMLElement);
  #note = find("#events-note", HTMLElement);
  #lines = FIRST_LINES;
  /** The keys of the operations that the user has opened. */
  #opened = new Set();

  /**
   * @param {() => void} redraw
   * @param {{filter?: Record<string, string>, count: number, startOpen?: boolean}} options
   */
  constructor(redraw, { filter = {}, count, startOpen = false }) {
    this.redraw = redraw;
    this.filter = filter;
    this.count = count;
    this.startOpen = startOpen;
    this.facts = new Facts(redraw);
    find("button", HTMLButtonElement, this.#note).onclick = () => {
      this.count = Math.min(this.count * 2, MOST_SHOWN);
      redraw();
    };
  }

  /** @param {number} sequence The stack's. The list is fetched again when it changes. */
  draw(sequence) {
    const query = new URLSearchParams({ ...this.filter, operations: `${this.count}`, lines: `${this.#lines}` });
    for (const key of this.startOpen ? ["all"] : this.#opened) query.append("open", key);
    const answer = /** @type {{operations: Operation[], has_more: boolean} | null} */ (
      this.facts.of(this.#list.dataset.source, sequence, `?${query}`)
    );
    if (!answer) return;
    const item = (/** @type {Operation} */ operation) => ({
      key: operation.key,
      template: "operation",
      draw: (/** @type {HTMLElement} */ element) => this.#drawOperation(element, operation),
    });
    reconcile(this.#list, answer.operations.map(item));
    const hasOlder = answer.has_more && this.count < MOST_SHOWN;
    const isEmpty = answer.operations.length === 0;
    const nothing = this.filter.search || this.filter.kind ? "No event matches." : "Nothing has happened yet.";
    this.#note.hidden = !(hasOlder || isEmpty);
    fill(this.#note, { note: isEmpty ? nothing : "" });
    find("button", HTMLButtonElement, this.#note).hidden = !hasOlder;
  }

  /**
   * @param {HTMLElement} element
   * @param {Operation} operation
   */
  #drawOperation(element, operation) {
    const { key, title, by, outcome, condition, counts, note, cause, lines } = operation;
    const isRunning = condition === "in_progress";
    if (!element.isConnected) this.#listen(element, key);
    const took = isRunning || (operation.finished_at && counts) ? elapsed(operation) : "";
    const facts = [by && `by ${by}`, took, counts].filter(Boolean).map((fact) => ` · ${fact}`);
    const summary = find("summary", HTMLElement, element);
    summary.className = condition;
    fill(summary, { title, outcome, facts: facts.join(""), note, cause });
    find(".badge", HTMLElement, summary).className = `badge ${condition}`;
    drawIcon(summary, condition);
    drawTime(summary.querySelector("time"), operation.started_at);
    if (!lines) return;
    const item = (/** @type {Line} */ line) => ({
      key: line.number,
      template: "operation-line",
      draw: (/** @type {HTMLElement} */ row) => this.#drawLine(row, line, isRunning),
    });
    reconcile(find(".lines", HTMLElement, element), lines.map(item));
    find(".more-lines", HTMLElement, element).hidden = !operation.has_more || this.#lines >= MOST_SHOWN;
  }

  /**
   * @param {HTMLElement} element
   * @param {string} key
   */
  #listen(element, key) {
    const details = find("details", HTMLDetailsElement, element);
    details.open = this.startOpen;
    details.ontoggle = () => {
      if (details.open) this.#opened.add(key);
      else this.#opened.delete(key);
      this.redraw();
    };
    find("button", HTMLButtonElement, element).onclick = () => {
      this.#lines = Math.min(this.#lines * 2, MOST_SHOWN);
      this.redraw();
    };
  }

  /**
   * @param {HTMLElement} row
   * @param {Line} line
   * @param {boolean} isRunning Whether its operation is. If not, a later one ended what this began.
   */
  #drawLine(row, line, isRunning) {
    const wasLeft = line.condition === "in_progress" && !isRunning;
    const condition = wasLeft ? "cut_short" : line.condition;
    const plain = (line.state === "COMPLETE" && DONE[line.action]) || statusLabel(line);
    const status = line.label ?? (wasLeft ? plain.replace("in progress", "started") : plain);
    const took = line.finished_at ? `${elapsed(line)} · ` : "";
    fill(row, { status, path: line.path || line.name, phase: line.is_rollback ? "rollback" : "", took, reason: line.reason });
    if (line.resource_id) find("a", HTMLAnchorElement, row).href = `${this.#list.dataset.stack}resources/${line.resource_id}/`;
    find(".badge", HTMLElement, row).className = `badge ${condition}`;
    drawIcon(row, condition);
    drawTime(row.querySelector("time"), line.started_at);
  }
}
