// The tree view. The server sends the drawing; selection, camera, stepping and fading happen here.

import { Camera } from "./camera.js";
import { Component, mounted } from "./component.js";
import { fill, html, iconButton, nameButton, parentPath, svg } from "./dom.js";
import { fade, prepareFading } from "./fading.js";
import { Stepper } from "./stepper.js";

class TreeView extends Component {
  items = new Map(); // path -> { node, edge }
  selected = null;
  #anchor = null; // the node being folded, and where it was on screen
  #refit = false;
  page = document.querySelector('[data-testid="stMainBlockContainer"]');

  constructor() {
    super();
    this.world = svg("g");
    this.frame = svg("svg", { class: "frame", tabindex: 0, role: "tree" }, this.world);
    this.camera = new Camera(this.frame, this.world);
    this.stepper = new Stepper(this);
    this.buttons = {
      expand: html("button", { type: "button", "data-role": "expand", onclick: () => this.#expand(true) }),
      collapse: html("button", { type: "button", "data-role": "collapse", onclick: () => this.#expand(false) }),
      fit: iconButton("fit", "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4", () => this.fit(0)),
      zoom_out: iconButton("zoom-out", "M3 8h10", () => this.camera.zoom(1 / 1.3)),
      zoom_in: iconButton("zoom-in", "M3 8h10M8 3v10", () => this.camera.zoom(1.3)),
    };
    this.legend = html("div", { class: "legend" });
    const tools = html("div", { class: "tools" }, ...Object.values(this.buttons));
    this.root = html("div", { class: "dtviz-tree" }, this.legend, this.frame, html("div", { class: "bar" }, this.stepper.root, tools));
    this.frame.onclick = (event) => this.#click(event);
    this.frame.onkeydown = (event) => this.#key(event);
    this.onAlpha = (event) => this.data.pruning && fade(this, event.detail);
    globalThis.addEventListener("dtviz-alpha", this.onAlpha);
    this.resizes = new ResizeObserver(() => requestAnimationFrame(() => this.#resized()));
    for (const element of [this.frame, this.page]) this.resizes.observe(element);
  }

  destroy() {
    globalThis.removeEventListener("dtviz-alpha", this.onAlpha);
    this.resizes.disconnect();
    this.stepper.pause();
  }

  draw(old) {
    const { data } = this;
    this.root.style.height = data.height ? `${data.height}px` : "";
    const redrawn = data.svg !== old.svg || JSON.stringify(data.pruning?.nodes) !== JSON.stringify(old.pruning?.nodes);
    if (redrawn) this.#replaceDrawing();
    if (data.camera !== old.camera) this.stepper.made = Infinity;
    this.#label(); // the legend takes its room before the tree is fitted to the rest
    if (redrawn || data.camera !== old.camera) this.#place(data.camera !== old.camera);
    for (const [path, { node, edge }] of this.items) {
      for (const part of [node, edge]) part?.classList.toggle("lit", data.lit.includes(path));
      node.classList.toggle("marked", data.marked.includes(path));
    }
    this.root.classList.toggle("lighting", data.lit.length > 0);
    this.frame.classList.toggle("marks-next", Boolean(data.pruning?.marksNext));
    const slider = data.pruning?.marksNext && document.querySelector('[data-role="alpha"]');
    if (data.pruning) fade(this, slider ? Number(slider.value) : data.pruning.stop);
    const movedByServer = !this.ahead && data.selected !== this.selected;
    if (movedByServer) this.stepper.made = Infinity;
    this.stepper.draw();
    this.#highlight(movedByServer ? data.selected : this.selected);
    if (movedByServer) this.reveal(this.selected);
    if (String(data.lit) !== String(old.lit) && data.lit.length) this.reveal(data.lit.at(-1));
  }

  fit(least = this.data.leastScale) {
    const most = Number(getComputedStyle(this.root).getPropertyValue("--most-scale"));
    const centre = this.items.get("root").node.transform.baseVal[0].matrix.e;
    this.camera.fit(this.data.size, least, most, centre);
    this.camera.moved = least === 0;
    if (least && this.data.lit.length) this.reveal(this.data.lit.at(-1));
  }

  choose(path) {
    if (this.data.selected === null || path === this.selected) return;
    this.#highlight(path);
    this.send("select", path);
  }

  reveal(path, withChildren = false) {
    const paths = [path, ...(withChildren ? this.#children(path) : [])];
    this.camera.reveal(paths.filter((one) => this.items.has(one)).map((one) => this.items.get(one).node));
  }

  // The view takes the height that is left under whatever stands above it.
  #resized() {
    const top = this.root.getBoundingClientRect().top - this.page.getBoundingClientRect().top;
    this.root.style.setProperty("--top", `${Math.round(top)}px`);
    if (!this.camera.moved) this.fit();
  }

  #replaceDrawing() {
    this.world.innerHTML = this.data.svg; // the server has escaped every text in it
    const edges = new Map([...this.world.querySelectorAll(".edge")].map((edge) => [edge.dataset.to, edge]));
    const nodes = [...this.world.querySelectorAll(".node")];
    this.items = new Map(nodes.map((node) => [node.dataset.path, { node, edge: edges.get(node.dataset.path) }]));
    for (const node of nodes) {
      const name = node.querySelector("title").textContent;
      fill(node, { role: "treeitem", "aria-label": name, id: `node-${this.data.camera}-${node.dataset.path}` }, []);
      if (!node.classList.contains("question")) continue;
      const isOpen = !node.querySelector(".fold");
      node.setAttribute("aria-expanded", isOpen);
      if (isOpen) node.append(this.#foldHandle(node.querySelector(".box")));
    }
    if (this.data.pruning) prepareFading(this);
  }

  #foldHandle(box) {
    const bottom = Number(box.getAttribute("y")) + Number(box.getAttribute("height"));
    const parts = [svg("title", {}, this.data.texts.fold), svg("circle", { r: 7 }), svg("path", { d: "M-3.5 0h7" })];
    return svg("g", { class: "refold", transform: `translate(0 ${bottom + 5})` }, ...parts);
  }

  // After a fold, the node that was clicked stays under the pointer.
  #place(isNew) {
    const [anchor, refit] = [this.#anchor, this.#refit];
    this.#anchor = null;
    this.#refit = false;
    if (isNew || !anchor || !this.items.has(anchor.path)) {
      if (isNew || refit || !this.camera.moved) this.fit(refit === "whole" ? 0 : undefined);
      if (!isNew && !refit) this.reveal(this.selected, true);
      return;
    }
    const now = this.items.get(anchor.path).node.querySelector(".box").getBoundingClientRect();
    this.camera.move(this.camera.x + anchor.box.left - now.left, this.camera.y + anchor.box.top - now.top);
    this.camera.moved = true;
    this.reveal(anchor.path, true);
  }

  #label() {
    const { texts, legend, target, pruning } = this.data;
    this.frame.setAttribute("aria-label", texts.tree);
    for (const [role, button] of Object.entries(this.buttons)) nameButton(button, texts[role]);
    const { expand, collapse } = this.buttons;
    [expand.textContent, collapse.textContent] = [texts.expand, texts.collapse];
    const [width, height] = this.data.size.map((length) => length * this.data.leastScale);
    const overflows = width > this.camera.box.width || height > this.camera.box.height;
    expand.hidden = !this.world.querySelector(".fold") || this.items.size > 200;
    collapse.hidden = !overflows || this.#children("root").length === this.items.size - 1;
    const swatches = legend.map(([colour, text]) => html("span", {}, html("i", { style: `background:${colour}` }), text));
    const next = pruning?.marksNext ? [html("span", { class: "next-key" }, `✂ ${texts.next_to_go}`)] : [];
    this.legend.replaceChildren(html("b", {}, target), ...swatches, ...next);
  }

  #highlight(path) {
    this.selected = path;
    for (const [own, { node }] of this.items) {
      if (own === this.selected) node.setAttribute("aria-selected", "true");
      else node.removeAttribute("aria-selected");
    }
    this.frame.setAttribute("aria-activedescendant", this.items.get(this.selected)?.node.id ?? "");
  }

  #children(path) {
    return [...this.items.keys()].filter((other) => parentPath(other) === path);
  }

  #fold(path) {
    const node = this.items.get(path)?.node;
    if (!node?.classList.contains("question")) return;
    this.#anchor = { path, box: node.querySelector(".box").getBoundingClientRect() };
    this.stepper.made = Infinity;
    this.send(node.querySelector(".fold") ? "unfold" : "fold", path);
  }

  #expand(expand) {
    this.#refit = expand ? "whole" : "top";
    this.stepper.made = Infinity;
    this.send("expand", expand);
  }

  #click(event) {
    const path = event.target.closest(".node")?.dataset.path;
    if (!path || this.camera.dragged) return;
    if (event.target.closest(".fold, .refold")) this.#fold(path);
    else this.choose(path);
  }

  #key(event) {
    const path = this.selected ?? "root";
    const level = [...this.items.keys()].filter((other) => (other === "root") === (path === "root") && other.split(".").length === path.split(".").length);
    const moves = {
      ArrowUp: parentPath(path),
      ArrowDown: this.#children(path)[0],
      ArrowLeft: level[level.indexOf(path) - 1],
      ArrowRight: level[level.indexOf(path) + 1],
      Home: "root",
    };
    const actions = {
      Enter: () => this.#fold(path),
      " ": () => this.#fold(path),
      "+": () => this.camera.zoom(1.3),
      "-": () => this.camera.zoom(1 / 1.3),
      0: () => this.fit(0),
    };
    if (event.ctrlKey || event.metaKey || !(event.key in moves || event.key in actions)) return;
    event.preventDefault();
    const next = moves[event.key];
    if (event.key in actions) actions[event.key]();
    else if (next && !this.items.get(next).node.classList.contains("unborn")) {
      this.choose(next);
      this.reveal(next);
    } else if (!next && event.key === "ArrowDown") this.#fold(path);
  }
}

export default mounted(TreeView);
