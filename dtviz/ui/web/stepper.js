// Replays growth one split at a time. Nodes that are drawn keep their places; the server unfolds the others.

import { fill, html, iconButton, nameButton, parentPath } from "./dom.js";

const STEP_MILLISECONDS = 1600;
const PLAY = "M5 3l8 5-8 5z";
const PAUSE = "M5.5 3v10M10.5 3v10";

// A question mark that can take the place of a card's question.
function markAsOpen(node) {
  const title = node.querySelector(".title");
  if (title) node.append(fill(title.cloneNode(), { class: "question-mark" }, ["?"]));
}

export class Stepper {
  made = Infinity; // splits shown
  #timer = null;

  constructor(view) {
    this.view = view;
    const button = (role, outline, target) =>
      iconButton(role, outline, () => {
        this.pause();
        this.go(target());
      });
    this.buttons = {
      first: button("first", "M4 3v10M12 3L7 8l5 5", () => 0),
      back: button("back", "M10.5 3l-5 5 5 5", () => this.shown - 1),
      play: iconButton("play", PLAY, () => (this.#timer ? this.pause() : this.play())),
      next: button("next", "M5.5 3l5 5-5 5", () => this.shown + 1),
      last: button("last", "M12 3v10M4 3l5 5-5 5", () => Infinity),
    };
    this.label = html("span", { "data-role": "step", "aria-live": "polite" });
    this.root = html("div", { class: "stepper" }, ...Object.values(this.buttons), this.label);
  }

  get count() {
    return this.view.data.replays ? this.view.drawing.steps.count : 0;
  }

  // The step that splits each question that is drawn, by its path.
  get numbers() {
    return this.view.data.replays ? this.view.drawing.steps.numbers : {};
  }

  get shown() {
    return Math.min(this.made, this.count);
  }

  go(made) {
    this.made = made >= this.count ? Infinity : Math.max(made, 0);
    this.draw();
    const path = Object.keys(this.numbers).find((one) => this.numbers[one] === this.shown) ?? (this.shown ? null : "root");
    if (path) {
      this.view.choose(path);
      this.view.reveal(path, this.shown > 0);
    }
    const isDrawn = path && !this.view.items.get(path).node.querySelector(".fold");
    if (!isDrawn && this.shown > 0 && made !== Infinity) this.view.change({ action: "step", node: this.shown }, () => this.view.reveal(this.view.selected, true));
    if (this.made === Infinity) this.pause();
  }

  play() {
    this.#timer = setInterval(() => this.go(this.shown + 1), STEP_MILLISECONDS);
    this.go(this.made === Infinity ? 0 : this.shown + 1);
  }

  pause() {
    clearInterval(this.#timer);
    this.#timer = null;
    this.draw();
  }

  draw() {
    const { texts } = this.view.data;
    const waiting = new Set(Object.keys(this.numbers).filter((path) => this.numbers[path] > this.shown));
    for (const [path, { node, edge }] of this.view.items) {
      const unborn = waiting.has(parentPath(path));
      node.classList.toggle("unborn", unborn);
      edge?.classList.toggle("unborn", unborn);
      node.classList.toggle("unsplit", waiting.has(path));
      if (waiting.has(path) && !node.querySelector(".question-mark")) markAsOpen(node);
    }
    for (const [role, button] of Object.entries(this.buttons)) nameButton(button, texts[role]);
    if (this.#timer) nameButton(this.buttons.play, texts.pause);
    this.buttons.play.querySelector("path").setAttribute("d", this.#timer ? PAUSE : PLAY);
    this.buttons.first.disabled = this.buttons.back.disabled = this.shown === 0;
    this.buttons.next.disabled = this.buttons.last.disabled = this.shown === this.count;
    this.label.textContent = texts.step.replace("{step}", this.shown).replace("{steps}", this.count);
    this.root.hidden = !this.count;
  }
}
