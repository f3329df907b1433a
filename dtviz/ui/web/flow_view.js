// The segments' flow and table. The server sends the drawing; ticking and selecting happen here.

import { appliedIn, Component, mounted, outbox } from "./component.js";
import { fill, html, svg } from "./dom.js";

const LEAST_SCALE = 11 / 11.5; // of the smallest text
const MOST_SCALE = 1.4;

class FlowView extends Component {
  lines = [];

  constructor() {
    super();
    this.head = svg("svg", { class: "head" });
    this.body = svg("svg", { role: "listbox" });
    this.root = html("div", { class: "dtviz-flow" }, this.head, this.body);
    this.onBudget = (event) => this.#mark(event.detail);
    globalThis.addEventListener("dtviz-budget", this.onBudget);
  }

  destroy() {
    globalThis.removeEventListener("dtviz-budget", this.onBudget);
  }

  draw(old) {
    const { data } = this;
    if (data.body !== old.body) this.#replaceDrawing();
    if (data.width !== old.width) this.root.scrollLeft = this.root.scrollWidth; // where it is narrow, the figures come first
    this.body.setAttribute("aria-label", data.label);
    if (!outbox.events.some(({ number }) => number > appliedIn(data)) || data.body !== old.body) this.#mark(data.ticked);
    if (!this.ahead) this.#highlight(data.selected);
  }

  #replaceDrawing() {
    const { head, body, width, heights } = this.data;
    [this.head, this.body].forEach((part, index) => {
      part.innerHTML = [head, body][index]; // the server has escaped every text in them
      fill(part, { viewBox: `0 0 ${width} ${heights[index]}`, style: `min-width:${width * LEAST_SCALE}px;max-width:${width * MOST_SCALE}px` });
    });
    this.lines = [...this.body.querySelectorAll("[data-segment]")];
    this.lines.forEach((line, place) => {
      const onkeydown = (event) => {
        const next = this.lines[place + ({ ArrowDown: 1, ArrowUp: -1, Enter: 0, " ": 0 }[event.key] ?? NaN)];
        if (!next) return;
        event.preventDefault();
        if (event.key === " ") return this.#tick(line);
        next.focus();
        this.#choose(next);
      };
      const onclick = ({ target }) => (target.closest(".tick") ? this.#tick(line) : this.#choose(line));
      fill(line, { role: "option", tabindex: 0, onclick, onkeydown });
    });
  }

  #choose(line) {
    this.#highlight(Number(line.dataset.segment));
    this.send("select", Number(line.dataset.segment));
  }

  #highlight(segment) {
    for (const line of this.lines) line.setAttribute("aria-selected", Number(line.dataset.segment) === segment);
  }

  #tick(line) {
    const ticked = line.getAttribute("aria-checked") !== "true";
    line.setAttribute("aria-checked", ticked);
    this.send("tick", [Number(line.dataset.segment), ticked]);
  }

  #mark(numbers) {
    for (const line of this.lines) line.setAttribute("aria-checked", numbers.includes(Number(line.dataset.segment)));
  }
}

export default mounted(FlowView);
