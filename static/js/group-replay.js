// Replays the chart's range under other settings. The server renders the form and the result.

/** @import { GroupChart } from "./group-chart.js" */

import { setText } from "./dom.js";
import { find } from "./find.js";

export class Replay {
  #panel = find("#replay", HTMLDetailsElement);
  #form = find("#replay-form", HTMLFormElement);
  #request = new AbortController();

  /** @param {GroupChart} chart */
  constructor(chart) {
    this.chart = chart;
    this.#panel.ontoggle = () => {
      this.#request.abort();
      chart.showReplay([]);
      if (this.#panel.open) this.#load("");
    };
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#run();
    };
    find("#chart-options", HTMLElement).addEventListener("change", () => {
      if (this.#panel.open && this.#form.querySelector("#replay-result")) this.#run();
    });
  }

  #run() {
    const given = [...new FormData(this.#form)].map(([name, value]) => [name, String(value)]);
    this.#load(`?${new URLSearchParams([...given, ["range", this.chart.range]])}`);
  }

  /** @param {string} query */
  async #load(query) {
    const status = find("#replay-status", HTMLElement);
    this.#request.abort();
    this.#request = new AbortController();
    const { signal } = this.#request;
    setText(status, query ? "Replaying…" : "Loading…");
    try {
      const response = await fetch(`replay/${query}`, { signal, redirect: "error" });
      if (!response.ok) throw new Error(response.statusText);
      this.#show(new DOMParser().parseFromString(await response.text(), "text/html"));
      setText(status, "");
    } catch {
      if (!signal.aborted) setText(status, "Hearth did not answer. Try again, or reload the page.");
    }
  }

  /** @param {Document} answer */
  #show(answer) {
    const focused = this.#form.contains(document.activeElement) && document.activeElement;
    this.chart.showReplay(JSON.parse(answer.getElementById("replayed-sizes")?.textContent ?? "[]"));
    this.#form.replaceChildren(...answer.body.children);
    if (!focused) return;
    const next = this.#form.querySelector("[aria-invalid]") ?? this.#form.querySelector(focused.id ? `#${focused.id}` : "button");
    if (next instanceof HTMLElement) next.focus();
  }
}
