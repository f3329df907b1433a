// The whole tree as a strip, on a canvas so that ten thousand nodes can follow the alpha slider.

import { html } from "./dom.js";

const ACROSS = 100000;
const NAMED_ROW = 15; // pixels
const NAMED_LEVELS = 3;
const CUT = "#8884";
const INK = "#1f2933";

export class TreeMap {
  #map = null;
  #stop = 0;
  #selected = null;
  #frame = 0;
  #tops = []; // of each level, and the bottom of the last

  constructor(height, onPick) {
    this.root = html("canvas", { "data-role": "tree-map", role: "img", style: `display:block;flex:none;width:100%;height:${height}px;cursor:pointer` });
    this.root.onclick = (event) => onPick(this.#nearest(event.offsetX, event.offsetY));
    this.resizes = new ResizeObserver(() => this.#paintSoon());
    this.resizes.observe(this.root);
  }

  show(map, selected, label) {
    [this.#map, this.#selected] = [map, selected];
    this.root.hidden = !map;
    this.root.title = label;
    this.root.setAttribute("aria-label", label);
    this.#paintSoon();
  }

  follow(stop) {
    this.#stop = stop;
    this.#paintSoon();
  }

  destroy() {
    this.resizes.disconnect();
  }

  #paintSoon() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.#map) this.#paint();
    });
  }

  // The top levels get room for their questions, if that leaves enough for the others.
  #divide(height) {
    const levels = this.#map.depths.at(-1) + 1;
    const named = Math.min(NAMED_LEVELS, Math.floor(height / 2 / NAMED_ROW));
    const even = height / levels;
    const row = (level) => (even >= NAMED_ROW ? even : level < named ? NAMED_ROW : (height - named * NAMED_ROW) / (levels - named));
    this.#tops = [0];
    for (let level = 0; level < levels; level++) this.#tops.push(this.#tops[level] + row(level));
  }

  #box(at) {
    const { depths, starts, widths } = this.#map;
    const [top, bottom] = [this.#tops[depths[at]], this.#tops[depths[at] + 1]];
    const [width, height] = [widths[at] * this.unit, bottom - top];
    return [starts[at] * this.unit, top, width > 3 ? width - 1 : Math.max(width, 0.5), height > 4 ? height - 1 : height];
  }

  #paint() {
    const { nodes, palette, colours, cutAt, names } = this.#map;
    const { clientWidth: width, clientHeight: height } = this.root;
    [this.root.width, this.root.height] = [width * devicePixelRatio, height * devicePixelRatio];
    this.unit = width / ACROSS;
    this.#divide(height);
    const pen = this.root.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const byColour = palette.map(() => []);
    pen.fillStyle = CUT;
    for (let at = 0; at < nodes.length; at++) {
      if (at === 0 || !cutAt || cutAt[at] > this.#stop) byColour[colours[at]].push(at);
      else {
        const [x, y, across, down] = this.#box(at);
        pen.fillRect(x, y + down / 4, across, down / 2);
      }
    }
    byColour.forEach((kept, colour) => {
      pen.fillStyle = palette[colour];
      for (const at of kept) pen.fillRect(...this.#box(at));
    });
    Object.assign(pen, { fillStyle: INK, font: `11px ${getComputedStyle(this.root).fontFamily}`, textAlign: "center", textBaseline: "middle" });
    for (const { at, text, goneAt } of names) {
      const [x, y, across, down] = this.#box(at);
      const asks = goneAt === null || goneAt > this.#stop;
      if (asks && down >= 12 && pen.measureText(text).width < across - 4) pen.fillText(text, x + across / 2, y + down / 2 + 0.5);
    }
    const selected = nodes.indexOf(this.#selected);
    Object.assign(pen, { strokeStyle: getComputedStyle(this.root).color, lineWidth: 1.5 });
    if (selected > 0) pen.strokeRect(...this.#box(selected));
  }

  // The node under a point or, below the end of a branch, its leaf.
  #nearest(x, y) {
    const { nodes, depths, starts, widths } = this.#map;
    const across = x / this.unit;
    const found = nodes.findLast((_, at) => this.#tops[depths[at]] <= y && starts[at] <= across && across <= starts[at] + widths[at]);
    return found ?? 0;
  }
}
