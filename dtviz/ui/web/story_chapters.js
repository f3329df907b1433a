// The two chapters that have no dots: a tree that is pruned by a slider, and three algorithms side by side.
import { AlphaSlider } from "./alpha_slider.js";
import { html } from "./dom.js";
import { TreeMap } from "./tree_map.js";

const GLIDE_MILLISECONDS = 1800;

export class Chapters {
  root = html("div", { class: "chapter" });
  #parts = [];
  #listening = new AbortController();
  #frame = 0;

  show(step, pruning, animated) {
    this.clear();
    if (step.ways.length) this.root.append(html("div", { class: "ways" }, ...step.ways.map(way)));
    if (step.stops) this.#prune(pruning, ...step.stops, animated);
  }

  clear() {
    cancelAnimationFrame(this.#frame);
    this.#listening.abort();
    for (const part of this.#parts.splice(0)) part.destroy();
    this.root.replaceChildren();
  }

  // The slider glides between two stops, until someone takes hold of it.
  #prune({ slider: data, map: drawn, key }, from, to, animated) {
    const height = this.root.clientHeight;
    const slider = new AlphaSlider(() => {}, () => isHeld, Math.max(height / 430, 0.6));
    const map = new TreeMap(Math.round(0.75 * height), () => {});
    let isHeld = false;
    this.#parts = [slider, map];
    this.#listening = new AbortController();
    globalThis.addEventListener("dtviz-alpha", ({ detail }) => map.follow(detail), { signal: this.#listening.signal });
    slider.root.onpointerdown = slider.root.onkeydown = () => (isHeld = true);
    slider.root.onpointerup = () => setTimeout(() => document.activeElement.blur()); // the arrow keys go on stepping
    this.root.append(html("div", { class: "pruning" }, html("div", {}, map.root, html("p", { class: "quiet" }, key)), slider.root));
    map.show(drawn, key);
    const [start, isStill] = [performance.now(), !animated || matchMedia("(prefers-reduced-motion)").matches];
    const glide = () => {
      const done = isStill ? 1 : Math.min((performance.now() - start) / GLIDE_MILLISECONDS, 1);
      if (!isHeld) slider.draw({ ...data, stop: Math.round(from + (to - from) * done) });
      if (done < 1) this.#frame = requestAnimationFrame(glide);
    };
    glide();
  }
}

function way({ name, method, question, why, result }) {
  const lines = [html("p", { class: "quiet" }, method), html("p", { class: "asks" }, question), html("p", {}, why), html("p", {}, html("strong", {}, result))];
  return html("article", { "data-role": "story-way" }, html("h2", {}, name), ...lines);
}
