// Shows HTML that the server has drawn. Its templates have escaped the users' text.

import { Idiomorph } from "../vendor/idiomorph/idiomorph.esm.js";
import { find } from "./find.js";
import { follow } from "./live.js";

/**
 * Changes only what differs, so focus, scrolling and a selection are not disturbed.
 * @param {Element} element
 * @param {string} html
 */
export function morph(element, html) {
  Idiomorph.morph(element, html, { morphStyle: "innerHTML" });
}

/** Keeps each `data-region` current. Call the result once the address's query has changed. */
export function followRegions() {
  /** @param {Record<string, string>} regions */
  function draw(regions) {
    for (const [name, html] of Object.entries(regions)) {
      morph(find(`[data-region="${name}"]`, HTMLElement), html);
    }
  }
  return follow(draw, () => location.search);
}
