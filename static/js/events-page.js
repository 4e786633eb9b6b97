// All of a stack's operations. The feed only tells this page when to ask for them again.

import { oncePerFrame } from "./dom.js";
import { find } from "./find.js";
import { follow } from "./live.js";
import { Operations } from "./operations.js";

const search = find("#event-filter input", HTMLInputElement).value;
const kind = find("#event-filter select", HTMLSelectElement).value;
let sequence = 0;

const redraw = oncePerFrame(() => operations.draw(sequence));
const operations = new Operations(redraw, { filter: { search, kind }, count: 25, startOpen: Boolean(search || kind) });

follow(
  (/** @type {{sequence: number}} */ message) => {
    ({ sequence } = message);
    redraw();
  },
  () => `?since=${sequence}`,
);
setInterval(redraw, 1000); // for the time that a running operation has taken
