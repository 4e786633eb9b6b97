// One stack's dependencies, left to right. A group or a nested stack is one node until it is opened.

import { byId, fill, reconcile } from "./dom.js";
import { layOut } from "./layered-graph.js";
import { drawBadge, drawHealth } from "./status.js";
import { count } from "./words.js";

const MOST_NODES = 120;
const NODE = { width: 190, height: 74, across: 230, down: 90 };

export class StackGraph {
  #opened = null;
  #pointedAt = null;
  #isAimed = false;

  constructor(state) {
    this.state = state;
    for (const type of ["pointerover", "focusin"]) {
      byId("graph-view").addEventListener(type, ({ target }) => {
        const name = target.closest(".graph-node")?.dataset.name ?? null;
        if (name === this.#pointedAt) return;
        this.#pointedAt = name;
        this.draw();
      });
    }
  }

  draw() {
    const { state } = this;
    const opened = state.resources.get(this.#opened);
    const all = (opened ? state.inside(opened) : state.of(state.stack.id)).filter((row) => row.role !== "incoming");
    const byName = new Map(all.toSorted(currentLast).map((row) => [row.name, row]));
    const distinct = [...byName.values()];
    const rows = distinct.length > MOST_NODES ? state.mostUrgentFirst(distinct).slice(0, MOST_NODES) : distinct;
    const { places, edges, columns, lines } = layOut(new Map(rows.map((row) => [row.name, row.needs])));

    const canvas = byId("canvas");
    canvas.style.width = `${columns * NODE.across - (NODE.across - NODE.width)}px`;
    canvas.style.height = `${lines * NODE.down}px`;
    const corner = (name) => ({ x: places.get(name).column * NODE.across, y: places.get(name).line * NODE.down });
    reconcile(byId("nodes"), [...places.keys()].map((name) => this.#node(byName.get(name), corner(name))));
    byId("edges").replaceChildren(...edges.map(([from, to]) => this.#edge(byName.get(from), to, corner(from), corner(to))));
    this.#drawTrail(opened);
    if (!this.#isAimed && rows.length) {
      // Once, so that it opens on what needs attention and then leaves the scrolling to the user.
      const { x, y } = corner(state.mostUrgentFirst(rows)[0].name);
      const frame = canvas.parentElement;
      frame.scrollTo(x + NODE.across - frame.clientWidth, y + 2 * NODE.down - frame.clientHeight);
      this.#isAimed = true;
    }
    const hidden = distinct.length - rows.length;
    const note = hidden ? `${count(hidden)} more are not drawn. Failures and running work come first.` : "";
    fill(byId("graph-view"), { note: rows.length ? note : "No resources." });
  }

  #open(resource) {
    [this.#opened, this.#isAimed] = [resource?.id, false];
    this.draw();
    byId("trail").querySelector("li:last-child button").focus();
  }

  #node(row, { x, y }) {
    const draw = (element) => {
      element.className = `graph-node ${this.state.worst(row)}`;
      element.dataset.name = row.name;
      element.style.translate = `${x}px ${y}px`;
      fill(element, { name: row.name, type: row.type_name, needs: row.needs.length ? `After ${row.needs.join(", ")}` : "" });
      Object.assign(element.querySelector("a"), { href: this.state.link(row), title: row.name });
      drawBadge(element.querySelector(".badge"), row);
      const size = this.state.inside(row).length;
      const open = element.querySelector("button");
      Object.assign(open, { hidden: !size, textContent: `${count(size)} inside`, onclick: () => this.#open(row) });
      open.ariaLabel = `Open ${row.name}: ${open.textContent}`;
      drawHealth(element.querySelector(".health"), size ? this.state.health(row) : {});
    };
    return { key: row.id, template: "graph-node", draw };
  }

  #edge(needed, user, from, to) {
    const path = document.createElementNS(byId("edges").namespaceURI, "path");
    const [x1, y1, x2, y2] = [from.x + NODE.width, from.y + NODE.height / 2, to.x, to.y + NODE.height / 2];
    const bend = (NODE.across - NODE.width) / 2;
    // A long edge runs in the gap above its first node's line, so that it passes behind no node.
    const gap = from.y - (NODE.down - NODE.height) / 2 + (to.y > from.y ? NODE.down : 0);
    const curve = (xa, ya, xb, yb) => `C${xa + bend} ${ya} ${xb - bend} ${yb} ${xb} ${yb}`;
    const route =
      x2 - x1 > NODE.across
        ? `${curve(x1, y1, x1 + 2 * bend, gap)}H${x2 - 2 * bend}${curve(x2 - 2 * bend, gap, x2, y2)}`
        : curve(x1, y1, x2, y2);
    path.setAttribute("d", `M${x1} ${y1}${route}m-6 -4l6 4l-6 4`);
    path.classList.add(needed.condition);
    path.classList.toggle("pointed-at", [needed.name, user].includes(this.#pointedAt));
    return path;
  }

  #drawTrail(opened) {
    const step = (resource) => ({
      key: resource?.id ?? "",
      template: "trail-step",
      draw: (element) => {
        fill(element, { name: (resource ?? this.state.stack).name });
        element.querySelector("button").onclick = () => this.#open(resource);
      },
    });
    reconcile(byId("trail"), [undefined, ...(opened ? this.state.lineage(opened) : [])].map(step));
  }
}

const currentLast = (a, b) => (a.role === "current") - (b.role === "current");
