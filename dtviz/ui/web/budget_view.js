// The finding, and the slider that says how many segments it takes. The flow follows through a window event.

import { Component, mounted } from "./component.js";
import { html } from "./dom.js";

class BudgetView extends Component {
  #pressed = false;

  constructor() {
    super();
    this.heading = html("h2");
    this.note = html("p");
    this.share = html("span");
    this.slider = html("input", { type: "range", "data-role": "budget", min: 1, step: 1 });
    this.control = html("label", {}, this.share, this.slider);
    this.root = html("div", { class: "dtviz-budget" }, html("div", {}, this.heading, this.note), this.control);
    this.slider.oninput = () => this.#preview();
    this.slider.onchange = () => this.send("take", Number(this.slider.value));
    this.slider.onpointerdown = () => (this.#pressed = true);
    this.slider.onpointerup = this.slider.onpointercancel = () => setTimeout(() => (this.#pressed = false));
  }

  draw() {
    const { stops, shown, note } = this.data;
    this.slider.max = stops.length;
    this.control.hidden = stops.length < 2;
    if (this.#pressed || this.ahead) return;
    this.slider.value = shown.count;
    this.note.textContent = note;
    this.#show(shown);
  }

  #preview() {
    const stops = this.data.stops.slice(0, this.slider.value);
    this.#show(stops.at(-1));
    globalThis.dispatchEvent(new CustomEvent("dtviz-budget", { detail: stops.map(({ adds }) => adds) }));
  }

  #show({ finding, budget }) {
    this.heading.textContent = finding;
    this.share.textContent = budget;
    this.slider.setAttribute("aria-valuetext", budget);
  }
}

export default mounted(BudgetView);
