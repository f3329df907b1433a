// The tree view. The server draws; the selection, the folds, the camera, stepping and fading live here.
import { Camera } from "./camera.js";
import { Component, mounted } from "./component.js";
import { fill, html, iconButton, nameButton, parentPath, svg } from "./dom.js";
import { fade, prepareFading, shownStop } from "./fading.js";
import { announce, listen, recalled, remember } from "./memory.js";
import { Stepper } from "./stepper.js";
import { TreeMap } from "./tree_map.js";
import { keyAction } from "./tree_keys.js";

const AS_OUTLINE = "M2 3h12M5 8h9M5 13h9";
const AS_DIAGRAM = "M8 2v4M3 14V9h10v5M8 6v3";
const TO_ANOTHER_TREE = ":is(.st-key-algorithm, .st-key-size) button:enabled";
const ROOM_SLACK = 8; // pixels

class TreeView extends Component {
  items = new Map(); // path -> { node, edge }
  drawing = null;
  state = {}; // selected and form; and for one `tree`, opened, pages and shape
  #coming = {}; // the `label` of the button under the pointer, and the `drawing` that it leads to
  #isEarly = false; // that drawing is on screen, before the page that it belongs to
  #asked = Promise.resolve();
  #listening = new AbortController();
  page = document.querySelector('[data-testid="stMainBlockContainer"]');

  constructor() {
    super();
    this.world = svg("g");
    this.frame = html("div", { class: "frame", tabindex: 0, role: "tree" }, svg("svg", { role: "presentation" }, this.world));
    this.camera = new Camera(this.frame, this.world);
    this.stepper = new Stepper(this);
    this.buttons = {
      expand: html("button", { type: "button", "data-role": "expand", onclick: () => this.change({ action: "expand" }, () => this.fit(0)) }),
      collapse: html("button", { type: "button", "data-role": "collapse", onclick: () => this.#afresh({ selected: "root" }) }),
      form: iconButton("form", AS_OUTLINE, () => this.#afresh({ form: this.isOutline ? "diagram" : "outline" })),
      fit: iconButton("fit", "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4", () => this.fit(0)),
      zoom_out: iconButton("zoom-out", "M3 8h10", () => this.camera.zoom(1 / 1.3)),
      zoom_in: iconButton("zoom-in", "M3 8h10M8 3v10", () => this.zoomIn()),
    };
    this.map = new TreeMap(48, (node) => this.#open(node));
    this.overview = html("div", { class: "overview" }, this.map.root, html("div"));
    this.legend = html("div", { class: "legend" });
    const tools = html("div", { class: "tools" }, ...Object.values(this.buttons));
    this.root = html("div", { class: "dtviz-tree" }, this.frame, html("div", { class: "bar" }, this.stepper.root, this.legend, tools));

    this.frame.onclick = (event) => this.#click(event);
    this.frame.onkeydown = (event) => keyAction(this, event)?.();
    this.frame.onpointerover = ({ target }) => target.closest(".node") && announce("hover", this.data.key, target.closest(".node").dataset.path);
    const { signal } = this.#listening;
    globalThis.addEventListener("dtviz-alpha", (event) => this.drawing?.pruning && fade(this, event.detail), { signal });
    document.addEventListener("pointerover", ({ target }) => this.#lookAhead(target), { signal });
    document.addEventListener("click", ({ target }) => this.#showEarly(target), { capture: true, signal });
    listen("open", () => this.data.key, signal, (node) => this.#open(node));
    this.resizes = new ResizeObserver(() => this.pending(new Promise(requestAnimationFrame).then(() => this.#resized())));
    for (const element of [this.frame, this.page]) this.resizes.observe(element);
  }

  get selected() {
    return this.state.selected ?? "root";
  }

  get isOutline() {
    return this.drawing.form === "outline";
  }

  destroy() {
    this.#listening.abort();
    this.resizes.disconnect();
    this.map.destroy();
    this.stepper.pause();
  }

  draw(old) {
    const { data } = this;
    this.root.style.height = data.height ? `${data.height}px` : "";
    this.state = recalled(data.key, data.subject);
    if (this.state.tree !== data.tree) this.#keep({ tree: data.tree, opened: null });
    const isMoved = data.selected !== null && !this.ahead && (data.ticket || this.state.movedIn !== data.tree);
    if (isMoved) this.#keep({ selected: data.selected, movedIn: data.tree });
    if (!data.maps) this.overview.remove();
    else if (!this.overview.isConnected) this.frame.after(this.overview);
    if (data.tree !== old.tree) [this.stepper.made, this.camera.moved] = [Infinity, false];
    if (data.read.ticket === old.read?.ticket && !this.#isEarly) return this.#decorate();
    [this.#coming, this.#isEarly] = [{}, false];
    this.#placeTop();
    const isOwn = this.state.opened || this.state.form;
    if (!isOwn || data.tree !== old.tree) this.#show(data.first);
    if (isOwn || !this.items.has(this.selected) || this.#wantsOtherRoom()) this.change({}, () => this.#settle());
    else this.#settle();
  }

  // Asks for a new drawing once those asked for before have come. `then` places it.
  change(query, then) {
    const asked = async () => {
      const { read, tree } = this.data;
      const { selected, opened, pages, shape, form } = this.state;
      const kept = opened && { opened, pages, shape, form: this.state.drawnAs };
      const found = await (await this.read({ ...this.#room(), selected, form: form ?? this.data.form, ...kept, ...query }))?.json();
      if (!found?.svg || read.ticket !== this.data.read.ticket) return;
      if (query.action) this.#keep({ tree, opened: found.opened, pages: found.pages, shape: found.shape, drawnAs: found.form });
      if (selected === this.state.selected && found.selected !== this.selected) this.#keep({ selected: found.selected });
      this.#show(found);
      then();
    };
    this.#asked = this.pending(this.#asked.then(asked, asked));
  }

  fit(least = 1) {
    if (this.isOutline) return this.camera.move(0, 0, 1);
    const { e: x, f: y } = this.items.get("root").node.transform.baseVal[0].matrix;
    this.camera.fit(this.drawing.size, least, { x, y });
    this.camera.moved = least === 0;
  }

  choose(path) {
    this.#keep({ selected: path });
    this.#highlight();
  }

  reveal(path, withChildren = false) {
    const paths = [path, ...(withChildren ? this.children(path) : [])];
    this.camera.reveal(paths.filter((one) => this.items.has(one)).map((one) => this.items.get(one).node.querySelector(".box")));
  }

  children(path) {
    return [...this.items.keys()].filter((other) => parentPath(other) === path);
  }

  // After a fold, the node that was clicked stays under the pointer.
  fold(path) {
    const node = this.items.get(path)?.node;
    if (!node?.classList.contains("question")) return;
    const placeOf = () => this.items.get(path).node.querySelector(".box").getBoundingClientRect();
    const before = placeOf();
    this.stepper.made = Infinity;
    this.change({ action: node.querySelector(".fold") ? "unfold" : "fold", node: node.dataset.node }, () => {
      if (!this.items.has(path)) return;
      if (!this.isOutline) this.camera.move(this.camera.x + before.left - placeOf().left, this.camera.y + before.top - placeOf().top);
      this.camera.moved = true;
      this.reveal(path, true);
    });
  }

  more(path) {
    const { node } = this.items.get(path);
    if (node.querySelector(".more")) this.change({ action: "more", node: node.dataset.node }, () => this.#settle());
  }

  zoomIn() {
    this.camera.zoomTo((this.items.get(this.selected) ?? this.items.get("root")).node.querySelector(".box"), 1.3);
  }

  #keep(changes) {
    const before = this.selected;
    remember(this.data.key, (this.state = { ...this.state, ...changes }));
    if (this.selected === before) return;
    announce("select", this.data.key, this.selected);
    if (this.data.ticket && !("movedIn" in changes)) this.send("select", this.selected);
  }

  #afresh(changes) {
    this.#keep({ opened: null, ...changes });
    [this.stepper.made, this.camera.moved] = [Infinity, false];
    this.change({}, () => this.#settle());
  }

  #open(node) {
    this.stepper.made = Infinity;
    this.stepper.pause();
    this.change({ action: "open", node }, () => {
      if (this.camera.isFar) this.zoomIn();
      this.reveal(this.selected, true);
    });
  }

  async #lookAhead(target) {
    const label = target.closest(TO_ANOTHER_TREE)?.textContent;
    if (label === this.#coming.label || !this.data.looksAhead || this.#isEarly) return;
    const coming = (this.#coming = { label });
    coming.drawing = label && (await (await this.read({ pointed: label }))?.json());
  }

  // Streamlit takes a tenth of a second over a page, however little has changed.
  #showEarly(target) {
    const { label, drawing } = this.#coming;
    if (!drawing?.svg || label !== target.closest(TO_ANOTHER_TREE)?.textContent) return;
    [this.#coming, this.#isEarly, this.stepper.made] = [{}, true, Infinity];
    this.#show(drawing);
    this.fit();
  }

  #room() {
    return { width: this.frame.offsetWidth - 2 * ROOM_SLACK, height: this.frame.offsetHeight - ROOM_SLACK };
  }

  // The page came with a drawing for the usual window.
  #wantsOtherRoom() {
    const { room, size, isFolded } = this.drawing;
    const { width, height } = this.#room();
    const [across, down] = [Math.abs(width - room[0]) > ROOM_SLACK, Math.abs(height - room[1]) > ROOM_SLACK];
    if (width <= 0 || this.state.opened) return width > 0 && this.isOutline && across;
    if (!this.isOutline && !isFolded) return (across || down || !this.state.form) && (size[0] > width + ROOM_SLACK || size[1] > height);
    return across || down;
  }

  // The view takes the height that is left under whatever stands above it.
  #placeTop() {
    const top = this.root.getBoundingClientRect().top - this.page.getBoundingClientRect().top;
    this.root.style.setProperty("--top", `${Math.round(top)}px`);
  }

  #resized() {
    this.#placeTop();
    const room = JSON.stringify([this.data.read.ticket, this.#room()]);
    if (room !== this.triedRoom && this.#wantsOtherRoom()) this.change({}, () => this.#settle());
    else this.#settle();
    this.triedRoom = room;
  }

  #settle() {
    if (!this.camera.moved) this.fit();
    const { lit, marked } = this.drawing;
    this.reveal(this.state.selected ?? lit.at(-1) ?? marked.at(-1) ?? "root", Boolean(this.state.selected));
  }

  #show(drawing) {
    const isNew = drawing.svg !== this.drawing?.svg;
    this.drawing = drawing;
    this.camera.scrolls = this.isOutline;
    this.frame.classList.toggle("outline", this.isOutline);
    this.frame.firstChild.style.height = this.isOutline ? `${drawing.size[1] + 4}px` : "";
    if (isNew) this.#replaceDrawing();
    if (this.isOutline) this.fit();
    this.#decorate();
  }

  #replaceDrawing() {
    this.world.innerHTML = this.drawing.svg; // the server has escaped every text in it
    const edges = new Map([...this.world.querySelectorAll(".edge")].map((edge) => [edge.dataset.to, edge]));
    const nodes = [...this.world.querySelectorAll(".node")];
    this.items = new Map(nodes.map((node) => [node.dataset.path, { node, edge: edges.get(node.dataset.path) }]));
    for (const [path, { node }] of this.items) {
      const [name, level] = [node.querySelector("title").textContent, path === "root" ? 1 : path.split(".").length + 1];
      fill(node, { role: "treeitem", "aria-label": name, "aria-level": level, id: `${this.data.key}-${path}` });
      if (!node.classList.contains("question")) continue;
      const isOpen = !node.querySelector(".fold");
      node.setAttribute("aria-expanded", isOpen);
      if (isOpen) node.append(this.#foldHandle(node.querySelector(".box")));
    }
    if (this.drawing.pruning) prepareFading(this);
  }

  #foldHandle(box) {
    const parts = [svg("title", {}, this.data.texts.fold), svg("circle", { r: 7 }), svg("path", { d: "M-3.5 0h7" })];
    const under = `translate(${box.parentNode.querySelector(".more") ? -box.getAttribute("x") : 0} ${Number(box.getAttribute("height")) + 5})`;
    return svg("g", { class: "refold", transform: this.isOutline ? "translate(1.5 10) scale(0.65)" : under }, ...parts);
  }

  #decorate() {
    const { lit, marked } = this.drawing;
    const { pruning, maps, texts } = this.data;
    for (const [path, { node, edge }] of this.items) {
      for (const part of [node, edge]) part?.classList.toggle("lit", lit.includes(path));
      node.classList.toggle("marked", marked.includes(path));
    }
    this.root.classList.toggle("lighting", lit.length > 0);
    this.frame.classList.toggle("marks-next", Boolean(pruning?.followsSlider));
    this.map.show(maps?.[0], texts.map);
    if (pruning) fade(this, pruning.followsSlider ? shownStop(pruning) : pruning.stop);
    this.stepper.draw();
    this.#highlight();
    this.#label();
  }

  #label() {
    const { texts, legend, pruning, mapKey } = this.data;
    const { expand, collapse, form, ...zooming } = this.buttons;
    this.frame.setAttribute("aria-label", texts.tree);
    for (const [role, button] of Object.entries(zooming)) {
      nameButton(button, texts[role]);
      button.hidden = this.isOutline;
    }
    nameButton(form, this.isOutline ? texts.diagram : texts.outline);
    form.querySelector("path").setAttribute("d", this.isOutline ? AS_DIAGRAM : AS_OUTLINE);
    [expand.textContent, collapse.textContent, this.overview.lastChild.textContent] = [texts.expand, texts.collapse, mapKey];
    expand.hidden = !this.world.querySelector(".fold") || this.items.size > 200;
    collapse.hidden = !this.state.opened;
    const entries = legend.map(([text, colour, opacities, acted]) => {
      const swatches = opacities.map((opacity) => html("i", { style: `background:${colour};opacity:${opacity}` }));
      return html("span", {}, ...swatches, acted ? html("i", { class: "acted" }) : "", ` ${text}`);
    });
    this.legend.replaceChildren(this.drawing.problem, ...entries, pruning?.followsSlider ? html("span", { class: "next-key" }, `✂ ${texts.next_to_go}`) : "");
  }

  // A view that nothing follows shows no selection until the user makes one.
  #highlight() {
    const { replays, ticket } = this.data;
    const path = this.state.selected ?? (replays || ticket ? "root" : null);
    for (const [own, { node }] of this.items) {
      if (own === path) node.setAttribute("aria-selected", "true");
      else node.removeAttribute("aria-selected");
    }
    const node = this.items.get(this.selected)?.node;
    this.frame.setAttribute("aria-activedescendant", node?.id ?? "");
    this.map.mark(Number(node?.dataset.node));
  }

  #click(event) {
    const path = event.target.closest(".node")?.dataset.path;
    if (!path || this.camera.dragged) return;
    if (event.target.closest(".fold, .refold")) this.fold(path);
    else if (event.target.closest(".more")) this.more(path);
    else this.choose(path);
  }
}

export default mounted(TreeView);
