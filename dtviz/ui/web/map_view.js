// The tree map under the alpha slider, which it follows through a window event.

import { Component, mounted } from "./component.js";
import { html } from "./dom.js";
import { shownStop } from "./fading.js";
import { TreeMap } from "./tree_map.js";

class MapView extends Component {
  map = new TreeMap(96, (node) => this.send("open", node));
  caption = html("div", { class: "caption" });
  root = html("div", { class: "dtviz-map" }, this.map.root, this.caption);
  #drawn = null;
  #onAlpha = (event) => this.#show(event.detail);

  constructor() {
    super();
    globalThis.addEventListener("dtviz-alpha", this.#onAlpha);
  }

  destroy() {
    globalThis.removeEventListener("dtviz-alpha", this.#onAlpha);
    this.map.destroy();
  }

  draw() {
    this.caption.textContent = this.data.caption;
    this.#drawn = null;
    this.#show(shownStop(this.data));
  }

  #show(shown) {
    const { map, between, selected, label, stop } = this.data;
    const [wanted, at] = shown === null && between ? [between, 0] : [map, shown ?? stop];
    if (wanted !== this.#drawn) this.map.show((this.#drawn = wanted), selected, label);
    this.map.follow(at);
  }
}

export default mounted(MapView);
