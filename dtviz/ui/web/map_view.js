// The tree map under the alpha slider, which it follows through a window event.

import { Component, mounted } from "./component.js";
import { html } from "./dom.js";
import { TreeMap } from "./tree_map.js";

class MapView extends Component {
  map = new TreeMap(96, (node) => this.send("open", node));
  caption = html("div", { class: "caption" });
  root = html("div", { class: "dtviz-map" }, this.map.root, this.caption);
  #onAlpha = (event) => this.map.follow(event.detail);

  constructor() {
    super();
    globalThis.addEventListener("dtviz-alpha", this.#onAlpha);
  }

  destroy() {
    globalThis.removeEventListener("dtviz-alpha", this.#onAlpha);
    this.map.destroy();
  }

  draw() {
    const { map, selected, label, caption, stop } = this.data;
    this.caption.textContent = caption;
    this.map.show(map, selected, label);
    this.map.follow(Number(document.querySelector('[data-role="alpha"]')?.value ?? stop));
  }
}

export default mounted(MapView);
