// Plays a story, on the app's page and in the downloaded file alike. It knows nothing of Streamlit.

import { html, nameButton } from "./dom.js";
import { Chapters } from "./story_chapters.js";
import { Dots } from "./story_dots.js";
import { Picture } from "./story_picture.js";

// Clickers send the page keys or the arrows; F5 to start the show, and B or a full stop to blank the screen.
const KEYS = {
  next: ["ArrowRight", "ArrowDown", "PageDown", " ", "Enter"],
  back: ["ArrowLeft", "ArrowUp", "PageUp", "Backspace"],
  first: ["Home"],
  last: ["End"],
  why: ["w", "W", "?"],
  fullScreen: ["f", "F", "F5"],
  blank: ["b", "B", "."],
  escape: ["Escape"],
};

const HEADER_SIZES = [1, 0.9, 0.8, 0.7, 0.6];

export class StoryPlayer {
  #story = null;
  #at = 0;
  #dots = new Dots();
  #picture = new Picture();
  #chapters = new Chapters();
  #listening = new AbortController();
  #resizing = new ResizeObserver(() => this.#resized());
  #drawnFor = "";

  constructor(leave = () => {}) {
    const button = (role, onclick, ...text) => html("button", { type: "button", "data-role": `story-${role}`, onclick }, ...text);
    this.actions = {
      next: () => this.#go(this.#at + 1),
      back: () => this.#go(this.#at - 1),
      first: () => this.#go(0),
      last: () => this.#go(Infinity),
      why: () => this.#showWhy(this.reasons.hidden),
      fullScreen: () => (document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen?.())?.catch(() => {}),
      blank: () => this.root.classList.toggle("blank"),
      escape: () => (this.reasons.hidden ? leave() : this.#showWhy(false)),
    };
    this.sentence = html("h1", { "data-role": "story-sentence" });
    this.detail = html("p", { "data-role": "story-detail" });
    this.drawing = html("div", { class: "drawing" }, this.#picture.links, this.#dots.canvas, this.#picture.texts);
    this.reasons = html("section", { "data-role": "story-candidates", hidden: "" });
    this.legend = html("p", { "data-role": "story-legend" });
    this.place = html("span", { "data-role": "story-place" });
    this.buttons = {
      full_screen: button("full-screen", this.actions.fullScreen),
      back: button("back", this.actions.back, "‹"),
      next: button("next", this.actions.next, "›"),
      why: button("why", this.actions.why),
    };
    const { full_screen, back, next, why } = this.buttons;
    this.root = html(
      "div",
      { class: "dtviz-story" },
      html("header", { "aria-live": "polite" }, this.sentence, this.detail),
      html("div", { class: "middle" }, this.drawing, this.#chapters.root, this.reasons),
      this.legend,
      html("footer", {}, full_screen, html("nav", {}, back, this.place, next), why),
    );
    const options = { capture: true, signal: this.#listening.signal };
    document.addEventListener("keydown", (event) => this.#key(event), options);
    // A clicked button gives up the focus, or the space bar would press it again.
    document.addEventListener("click", (event) => event.detail && event.target.closest?.("button")?.blur(), options);
    this.#resizing.observe(this.drawing);
    document.fonts.ready.then(() => this.#story && this.#draw(false));
  }

  // The same story in another language goes on from the same step.
  load(story) {
    if (story.steps.length !== this.#story?.steps.length) this.#at = 0;
    this.#story = story;
    for (const name of ["full_screen", "why"]) this.buttons[name].textContent = story.controls[name];
    for (const name of ["back", "next"]) nameButton(this.buttons[name], story.controls[name]);
    this.#show(false);
  }

  destroy() {
    this.#listening.abort();
    this.#resizing.disconnect();
    this.#dots.stop();
    this.#chapters.clear();
  }

  get #step() {
    return this.#story.steps[this.#at];
  }

  #key(event) {
    const action = Object.keys(KEYS).find((name) => KEYS[name].includes(event.key));
    const pressesButton = [" ", "Enter"].includes(event.key) && event.target.closest?.("button");
    const slides = event.key.startsWith("Arrow") && event.target.matches?.("input");
    if (!action || !this.root.isConnected || pressesButton || slides || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    this.actions[this.root.classList.contains("blank") ? "blank" : action]();
  }

  #go(step) {
    const to = Math.max(0, Math.min(step, this.#story.steps.length - 1));
    if (to === this.#at) return;
    this.#at = to;
    this.#show(true);
  }

  #show(animated) {
    const { legend, scale, steps } = this.#story;
    const { sentence, detail, place, notes, why } = this.#step;
    this.sentence.textContent = sentence;
    this.detail.textContent = detail;
    this.place.textContent = place;
    const keys = legend.map(({ text, colour }) => html("span", {}, html("i", { style: `background:${colour}` }), text));
    const aboutDots = this.#step.picture.length ? [...keys, html("span", {}, scale)] : [];
    this.legend.replaceChildren(...aboutDots, ...notes.map((text) => html("span", {}, text)));
    this.buttons.back.disabled = this.#at === 0;
    this.buttons.next.disabled = this.#at === steps.length - 1;
    this.buttons.why.hidden = !why;
    this.#showWhy(false);
    this.#draw(animated);
  }

  #showWhy(wanted) {
    const why = wanted && this.#step.why;
    this.reasons.hidden = !why;
    this.buttons.why.setAttribute("aria-expanded", Boolean(why));
    this.reasons.replaceChildren(...(why ? this.#candidates(why) : []));
  }

  #candidates({ lead, measure, rivals, notes }) {
    const row = (attributes, ...cells) => html("tr", attributes, ...cells.map((cell) => html("td", {}, cell)));
    const rows = rivals.map(({ column, strength, figure, verdict, chosen }) =>
      row({ class: chosen && "lit" }, column, html("i", { style: `width:${100 * strength}%` }), figure, verdict)
    );
    const close = html("button", { type: "button", onclick: this.actions.why }, "×");
    nameButton(close, this.#story.controls.close);
    const table = html("table", {}, row({ class: "quiet" }, "", "", measure, ""), ...rows);
    return [close, html("p", {}, lead), rivals.length ? table : "", html("p", { class: "quiet" }, notes.join(" "))];
  }

  get #size() {
    return { width: this.drawing.clientWidth, height: this.drawing.clientHeight };
  }

  #resized() {
    if (this.#story && JSON.stringify(this.#size) !== this.#drawnFor) this.#draw(false);
  }

  // Long names make long sentences, and nobody scrolls at a projector.
  #fitHeader() {
    const header = this.sentence.parentElement;
    for (const size of HEADER_SIZES) {
      header.style.fontSize = `${size}em`;
      if (header.scrollHeight <= header.clientHeight) return;
    }
  }

  #draw(animated) {
    this.#fitHeader();
    const size = this.#size;
    if (!size.width) return;
    this.#drawnFor = JSON.stringify(size);
    this.drawing.style.visibility = this.#step.picture.length ? "" : "hidden";
    this.#chapters.show(this.#step, this.#story.pruning, animated);
    if (!this.#step.picture.length) return;
    const em = parseFloat(getComputedStyle(this.root).fontSize);
    const colours = this.#story.legend.map(({ colour }) => colour);
    this.#dots.move(this.#picture.draw(this.#step.picture, colours, size, em), colours, size, animated);
  }
}
