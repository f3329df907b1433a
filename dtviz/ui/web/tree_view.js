// The tree view. The server sends the drawing; selection, camera, stepping and fading happen here.

import { Camera } from "./camera.js";
import { Component, mounted } from "./component.js";
import { fill, html, iconButton, nameButton, parentPath, svg } from "./dom.js";
import { fade, prepareFading, shownStop } from "./fading.js";
import { Stepper } from "./stepper.js";
import { TreeMap } from "./tree_map.js";

const TURN_ACROSS = "M2 8h4M14 4H6v8h8";
const TURN_DOWN = "M8 2v4M4 14V6h8v8";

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
      turn: iconButton("direction", TURN_ACROSS, () => this.#turn()),
      fit: iconButton("fit", "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4", () => this.fit(0)),
      zoom_out: iconButton("zoom-out", "M3 8h10", () => this.camera.zoom(1 / 1.3)),
      zoom_in: iconButton("zoom-in", "M3 8h10M8 3v10", () => this.#zoomIn()),
    };
    this.map = new TreeMap(54, (node) => this.#open(node));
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
    this.map.destroy();
    this.stepper.pause();
  }

  draw(old) {
    const { data } = this;
    this.root.style.height = data.height ? `${data.height}px` : "";
    this.camera.readable = data.leastScale - 0.001;
    this.map.show(data.map, data.selectedNode, data.texts.map);
    if (!data.map) this.map.root.remove();
    else if (!this.map.root.isConnected) this.frame.after(this.map.root);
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
    if (data.pruning) fade(this, data.pruning.marksNext ? shownStop(data.pruning) : data.pruning.stop);
    const movedByServer = !this.ahead && data.selected !== this.selected;
    if (movedByServer && this.stepper.numbers[data.selected] !== this.stepper.made) this.stepper.made = Infinity;
    this.stepper.draw();
    this.#highlight(movedByServer ? data.selected : this.selected);
    if (movedByServer && old.selected && this.camera.scale < this.camera.readable) this.#zoomIn();
    if (movedByServer) this.reveal(this.selected, true);
    if (String(data.lit) !== String(old.lit) && data.lit.length) this.reveal(data.lit.at(-1));
  }

  fit(least = this.data.leastScale) {
    const most = Number(getComputedStyle(this.root).getPropertyValue("--most-scale"));
    const { e: x, f: y } = this.items.get("root").node.transform.baseVal[0].matrix;
    this.camera.fit(this.data.size, least, most, { x, y });
    this.camera.moved = least === 0;
    if (least && this.data.lit.length) this.reveal(this.data.lit.at(-1));
  }

  choose(path) {
    if (this.data.selected === null || (path === this.selected && !this.ahead)) return;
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
    this.#offerCollapse();
    if (this.camera.moved) return;
    this.fit();
    if (this.selected) this.reveal(this.selected, this.selected !== "root");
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
    const isInCorner = this.data.across || box.parentNode.querySelector(".more");
    const place = isInCorner ? `${-box.getAttribute("x")} ${bottom}` : `0 ${bottom + 5}`;
    return svg("g", { class: "refold", transform: `translate(${place})` }, ...parts);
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
    const { texts, legend, target, pruning, across, spread } = this.data;
    this.frame.setAttribute("aria-label", texts.tree);
    for (const [role, button] of Object.entries(this.buttons)) nameButton(button, texts[role === "turn" ? `turn_${across ? "down" : "across"}` : role]);
    this.buttons.turn.querySelector("path").setAttribute("d", across ? TURN_DOWN : TURN_ACROSS);
    this.frame.classList.toggle("across", across);
    const { expand, collapse } = this.buttons;
    [expand.textContent, collapse.textContent] = [texts.expand, texts.collapse];
    expand.hidden = !this.world.querySelector(".fold") || this.items.size > 200;
    this.#offerCollapse();
    const swatches = legend.map(([colour, text]) => html("span", {}, html("i", { style: `background:${colour}` }), text));
    const next = pruning?.marksNext ? [html("span", { class: "next-key" }, `✂ ${texts.next_to_go}`)] : [];
    this.legend.replaceChildren(html("b", {}, target), ...swatches, ...(spread ? [html("span", {}, spread)] : []), ...next);
  }

  #offerCollapse() {
    const [width, height] = this.data.size.map((length) => length * this.data.leastScale);
    const overflows = width > this.camera.box.width || height > this.camera.box.height;
    this.buttons.collapse.hidden = !overflows || this.#children("root").length === this.items.size - 1;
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

  #turn() {
    this.#refit = "top";
    this.send("turn", !this.data.across);
  }

  #open(node) {
    this.stepper.made = Infinity;
    this.stepper.pause();
    this.send("open", node);
  }

  #zoomIn() {
    this.camera.zoomTo((this.items.get(this.selected) ?? this.items.get("root")).node.querySelector(".box"), 1.3);
  }

  #click(event) {
    const path = event.target.closest(".node")?.dataset.path;
    if (!path || this.camera.dragged) return;
    if (event.target.closest(".fold, .refold")) this.#fold(path);
    else if (event.target.closest(".more")) this.send("more", path);
    else this.choose(path);
  }

  #key(event) {
    const path = this.items.has(this.selected) ? this.selected : "root"; // a new drawing may lack it
    const level = [...this.items.keys()].filter((other) => (other === "root") === (path === "root") && other.split(".").length === path.split(".").length);
    const [up, down, before, after] = this.data.across ? ["Left", "Right", "Up", "Down"] : ["Up", "Down", "Left", "Right"];
    const moves = {
      [`Arrow${up}`]: parentPath(path),
      [`Arrow${down}`]: this.#children(path)[0],
      [`Arrow${before}`]: level[level.indexOf(path) - 1],
      [`Arrow${after}`]: level[level.indexOf(path) + 1],
      Home: "root",
    };
    const actions = {
      Enter: () => this.#fold(path),
      " ": () => this.#fold(path),
      "+": () => this.#zoomIn(),
      "-": () => this.camera.zoom(1 / 1.3),
      PageDown: () => this.items.get(path).node.querySelector(".more") && this.send("more", path),
      0: () => this.fit(0),
    };
    if (event.ctrlKey || event.metaKey || !(event.key in moves || event.key in actions)) return;
    event.preventDefault();
    const next = moves[event.key];
    if (event.key in actions) actions[event.key]();
    else if (next && !this.items.get(next).node.classList.contains("unborn")) {
      this.choose(next);
      this.reveal(next);
    } else if (!next && event.key === `Arrow${down}`) this.#fold(path);
  }
}

export default mounted(TreeView);
