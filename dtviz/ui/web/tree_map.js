// The whole tree as a strip, on a canvas so that ten thousand nodes can follow the alpha slider.

import { html } from "./dom.js";

const ACROSS = 100000;
const NAMED_ROW = 15; // pixels
const NAMED_LEVELS = 3;
const PRUNED = "#88888844";
const TEXT = "#1f2933";

// "#rrggbb" or "#rrggbbaa" as the four bytes of a pixel.
const pixelOf = (colour) => new Uint32Array(Uint8Array.from(colour.slice(1).padEnd(8, "f").match(/../g), (pair) => parseInt(pair, 16)).buffer)[0];

export class TreeMap {
  #map = null;
  #stop = 0;
  #selected = null;
  #frame = 0;
  #pixels = null; // until the map or its size changes
  #tops = []; // of each level, and the bottom of the last

  constructor(height, onPick) {
    this.root = html("canvas", { "data-role": "tree-map", role: "img", style: `display:block;flex:none;width:100%;height:${height}px;cursor:pointer` });
    this.root.onclick = (event) => onPick(this.#nearest(event.offsetX, event.offsetY));
    this.resizes = new ResizeObserver(() => {
      this.#pixels = null;
      this.#paintSoon();
    });
    this.resizes.observe(this.root);
  }

  show(map, label) {
    this.follow(0, map);
    this.root.title = label;
    this.root.setAttribute("aria-label", label);
  }

  mark(selected) {
    this.#selected = selected;
    this.#paintSoon();
  }

  follow(stop, map = this.#map) {
    if (map !== this.#map) [this.#map, this.#pixels] = [map, null];
    this.#stop = stop;
    this.#paintSoon();
  }

  destroy() {
    this.resizes.disconnect();
  }

  #paintSoon() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.#map && this.root.clientWidth) this.#paint();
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

  // Each pixel gets its two colours and the stop between them, so a frame costs the same for any tree.
  #rasterise() {
    const { nodes, palette, colours, cutAt } = this.#map;
    const { root } = this;
    [root.width, root.height] = [root.clientWidth, root.clientHeight].map((length) => Math.round(length * devicePixelRatio));
    this.unit = root.clientWidth / ACROSS;
    this.#divide(root.clientHeight);
    const image = new ImageData(root.width, root.height);
    const [kept, cut, goesAt] = [Uint32Array, Uint32Array, Float32Array].map((Kind) => new Kind(image.width * image.height));
    const [palettePixels, grey] = [palette.map(pixelOf), pixelOf(PRUNED)];
    for (let at = 0; at < nodes.length; at++) {
      const [x, y, across, down] = this.#box(at).map((length) => length * devicePixelRatio);
      const left = Math.min(Math.round(x), image.width - 1);
      const right = Math.min(Math.max(Math.round(x + across), left + 1), image.width);
      for (let row = Math.round(y); row < Math.round(y + down); row++) {
        const span = [row * image.width + left, row * image.width + right];
        kept.fill(palettePixels[colours[at]], ...span);
        goesAt.fill(cutAt?.[at] ?? Infinity, ...span);
        if (Math.abs(row + 0.5 - y - down / 2) <= Math.max(down / 4, 1)) cut.fill(grey, ...span);
      }
    }
    return { image, kept, cut, goesAt };
  }

  #paint() {
    const { nodes, names } = this.#map;
    const { image, kept, cut, goesAt } = (this.#pixels ??= this.#rasterise());
    const [shown, stop] = [new Uint32Array(image.data.buffer), this.#stop];
    for (let at = 0; at < shown.length; at++) shown[at] = goesAt[at] > stop ? kept[at] : cut[at];
    const context = this.root.getContext("2d");
    context.putImageData(image, 0, 0);
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(context, { fillStyle: TEXT, font: `11px ${getComputedStyle(this.root).fontFamily}`, textAlign: "center", textBaseline: "middle" });
    for (const { at, text, goneAt } of names) {
      const [x, y, across, down] = this.#box(at);
      const asks = goneAt === null || goneAt > this.#stop;
      if (asks && down >= 12 && context.measureText(text).width < across - 4) context.fillText(text, x + across / 2, y + down / 2 + 0.5);
    }
    const selected = nodes.indexOf(this.#selected);
    Object.assign(context, { strokeStyle: getComputedStyle(this.root).color, lineWidth: 1.5 });
    if (selected > 0) context.strokeRect(...this.#box(selected));
  }

  // The node under a point or, below the end of a branch, its leaf.
  #nearest(x, y) {
    const { nodes, depths, starts, widths } = this.#map;
    const across = x / this.unit;
    const found = nodes.findLast((_, at) => this.#tops[depths[at]] <= y && starts[at] <= across && across <= starts[at] + widths[at]);
    return found ?? 0;
  }
}
