// The alpha slider, and the error curve above it. The tree view follows through a window event.

import { fill, html, svg } from "./dom.js";

const PLOT = { left: 44, right: 14, top: 8, bottom: 36, line: 15, height: 230 };

export class AlphaSlider {
  data = null;
  #pressed = false;
  #chosen = false; // during this press
  #moved = false; // by the user, since the server last drew it

  // `isAhead` says whether the user has chosen a stop that the data does not know of yet.
  constructor(choose, isAhead, scale = 1) {
    this.isAhead = isAhead;
    this.frame = Object.fromEntries(Object.entries(PLOT).map(([side, length]) => [side, length * scale]));
    this.readout = html("p", { class: "readout", "data-role": "readout" });
    this.plot = svg("svg", { class: "plot", "data-role": "curve", height: this.frame.height, role: "img" });
    this.key = html("div", { class: "key" });
    this.slider = html("input", { type: "range", "data-role": "alpha", min: 0, step: 1 });
    this.caption = html("div", { class: "caption" });
    this.root = html("div", { class: "dtviz-alpha" }, this.readout, this.key, this.plot, this.slider, this.caption);
    this.slider.style.cssText = `margin-left:${this.frame.left - 8}px;width:calc(100% - ${this.frame.left + this.frame.right - 16}px)`;
    this.slider.oninput = () => {
      this.#moved = true;
      this.#show(Number(this.slider.value));
    };
    this.slider.onchange = () => {
      this.#chosen = true;
      choose(Number(this.slider.value));
    };
    this.slider.onpointerdown = () => {
      [this.#pressed, this.#chosen] = [true, false];
      this.slider.oninput();
    };
    this.slider.onpointerup = this.slider.onpointercancel = () => setTimeout(() => this.#release()); // after `change`
    this.plot.onclick = (event) => {
      const across = (event.clientX - this.plot.getBoundingClientRect().left - this.frame.left) / this.#width;
      this.slider.value = Math.round(across * this.slider.max);
      this.slider.oninput();
      this.slider.onchange();
    };
    this.resizes = new ResizeObserver(() => this.data && this.#plot());
    this.resizes.observe(this.root);
  }

  get #width() {
    return Math.max(this.root.clientWidth - this.frame.left - this.frame.right, 10);
  }

  destroy() {
    this.resizes.disconnect();
  }

  draw(data = this.data) {
    this.data = data;
    this.slider.max = data.stops.length - 1;
    if (!this.#pressed && !this.isAhead()) [this.slider.value, this.#moved] = [data.stop, false];
    this.slider.setAttribute("aria-label", data.texts.slider);
    this.plot.setAttribute("aria-label", data.texts.curve);
    const keys = data.curves.map(({ kind, name }) => html("span", {}, svg("svg", { width: 20, height: 8 }, svg("path", { class: kind, d: "M0 4h20" })), name));
    this.key.replaceChildren(html("b", {}, data.texts.curve), ...keys);
    this.#plot();
  }

  #release() {
    this.#pressed = false;
    if (this.data.between && !this.#chosen) this.slider.onchange(); // the stop that it was parked on
    this.draw();
  }

  #x = (stop) => this.frame.left + (this.#width * stop) / Math.max(this.data.stops.length - 1, 1);

  #y(value) {
    const [low, high] = [this.data.ticks[0][0], this.data.ticks.at(-1)[0]];
    return this.frame.top + (this.frame.height - this.frame.top - this.frame.bottom) * Math.min((high - value) / (high - low), 1);
  }

  #plot() {
    const { stops, curves, ticks, texts } = this.data;
    const points = (values) => values.flatMap((value, stop) => value === null ? [] : [`${this.#x(stop).toFixed(1)},${this.#y(value).toFixed(1)}`]);
    const [floor, parts] = [this.#y(ticks[0][0]), []];
    for (const [value, text] of ticks) {
      parts.push(svg("path", { class: "grid", d: `M${this.frame.left} ${this.#y(value)}h${this.#width}` }));
      parts.push(svg("text", { x: this.frame.left - 5, y: this.#y(value) + 4, "text-anchor": "end" }, text));
    }
    const count = Math.min(stops.length, Math.max(2, Math.floor(this.#width / (5 * this.frame.line))));
    for (let mark = 0; mark < count; mark++) {
      const stop = Math.round((mark * (stops.length - 1)) / Math.max(count - 1, 1));
      const place = { x: this.#x(stop), "text-anchor": mark === 0 ? "start" : mark === count - 1 ? "end" : "middle" };
      parts.push(svg("text", { ...place, y: floor + this.frame.line }, stops[stop].leaves), svg("text", { ...place, y: floor + 2 * this.frame.line }, stops[stop].alpha));
    }
    parts.push(svg("text", { x: 0, y: floor + this.frame.line, class: "axis" }, texts.leaves), svg("text", { x: 0, y: floor + 2 * this.frame.line, class: "axis" }, "α"));
    for (const { kind, values, spread } of curves) {
      if (spread) {
        const edge = (sign) => points(values.map((value, stop) => value + sign * spread[stop]));
        parts.push(svg("polygon", { class: "band", points: [...edge(1), ...edge(-1).reverse()].join(" ") }));
      }
      parts.push(svg("polyline", { class: kind, points: points(values).join(" ") }));
    }
    this.cursor = svg("path", { class: "cursor", d: `M0 ${this.frame.top}V${floor}` });
    this.dots = curves.map(({ kind }) => svg("circle", { class: `dot ${kind}`, r: 4 }));
    this.plot.replaceChildren(...parts, this.cursor, ...this.dots);
    this.#show(Number(this.slider.value));
  }

  #show(stop) {
    const { stops, curves } = this.data;
    const between = !this.#moved && this.data.between; // the tree's size was set elsewhere, and may be no stop's
    const { readout, caption } = between || stops[stop];
    [this.readout.textContent, this.caption.textContent] = [readout, caption];
    this.slider.setAttribute("aria-valuetext", `${caption} ${readout}`);
    this.slider.dataset.shown = between ? "" : stop;
    this.cursor.setAttribute("transform", `translate(${this.#x(stop)})`);
    this.dots.forEach((dot, curve) => {
      const value = curves[curve].values[stop];
      fill(dot, { cx: this.#x(stop), cy: this.#y(value), r: value === null || between ? 0 : 4 }, []);
    });
    globalThis.dispatchEvent(new CustomEvent("dtviz-alpha", { detail: between ? null : stop }));
  }
}
