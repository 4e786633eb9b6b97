// A group's chart: it fetches the chosen range, and keeps the plot and its options current.

/** @import { Chart } from "./group-types.js" */
/** @import { Steps } from "./group-plot.js" */

import { fill } from "./dom.js";
import { Facts } from "./facts.js";
import { find } from "./find.js";
import { Plot } from "./group-plot.js";
import { plural } from "./words.js";

export class GroupChart {
  #options = find("#chart-options", HTMLFormElement);
  #targets = find("select", HTMLSelectElement, this.#options);
  #plot = new Plot(find("#plot", HTMLElement));
  /** Empty until the user chooses, so that the server's defaults apply. */
  #query = "";
  /** @type {Chart | null} */
  #drawn = null;
  /** @type {Steps} */
  #replayed = [];

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.facts = new Facts(redraw);
    this.#options.onchange = () => {
      this.#query = `?${new URLSearchParams({ range: this.range, target: this.#targets.value })}`;
      redraw();
    };
  }

  get range() {
    return String(new FormData(this.#options).get("range") ?? "");
  }

  /**
   * @param {string} link The group's page.
   * @param {string} version The chart is fetched again when this changes.
   */
  draw(link, version) {
    const chart = /** @type {Chart | null} */ (this.facts.of(link, version, `chart/${this.#query}`));
    if (!chart || chart === this.#drawn) return;
    this.#drawn = chart;
    find(`[value="${chart.range}"]`, HTMLInputElement, this.#options).checked = true;
    if (String(chart.targets) !== String([...this.#targets.options].map(({ value }) => value))) {
      this.#targets.replaceChildren(...chart.targets.map((name) => new Option(name, name, false, name === chart.target)));
    }
    this.#targets.hidden = chart.targets.length < 2;
    const counted = (/** @type {unknown[]} */ marks, /** @type {string} */ noun) => (marks.length ? plural(marks.length, noun) : "");
    fill(find("#chart", HTMLElement), {
      rollouts: counted(chart.rollouts, "rollout"),
      replacements: counted(chart.replacements, "replacement"),
      empty: chart.series.time ? "" : "Nothing was recorded in this range.",
    });
    this.#plot.draw(chart, this.#replayed);
  }

  /** @param {Steps} sizes */
  showReplay(sizes) {
    this.#replayed = sizes;
    if (this.#drawn) this.#plot.draw(this.#drawn, sizes);
  }
}
