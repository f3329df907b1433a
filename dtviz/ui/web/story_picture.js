// A step's picture but for its dots: questions, answers, figures, and the links between them.

import { breakable, html, svg } from "./dom.js";
import { levelsIn, placeDots, placeQuestions, placePiles } from "./story_layout.js";

const MOST_RISE_EMS = 8; // from one question to the next
const SCALES = [1, 0.92, 0.84, 0.76];
const tallest = (elements) => Math.max(0, ...elements.map((element) => element.offsetHeight));

// As near to the slot's `x` as the slot allows.
function put(element, slot, top) {
  const half = element.offsetWidth / 2;
  element.style.left = `${Math.max(slot.left + half, Math.min(slot.x, slot.left + slot.width - half))}px`;
  element.style.top = `${top}px`;
}

function link({ above, slot, y, label }, width) {
  const start = above.y + above.body.offsetHeight / 2;
  const end = y - label.offsetHeight;
  const turn = Math.min(end, start + 3.5 * above.body.offsetHeight);
  return svg("path", {
    d: `M${above.slot.x},${start}C${above.slot.x},${(start + turn) / 2} ${slot.x},${start} ${slot.x},${turn}V${end}`,
    "stroke-width": width,
    class: above.part.lit && "lit",
  });
}

export class Picture {
  links = svg("svg", { "aria-hidden": "true" });
  texts = html("div");

  // Returns where the dots go. A crowded picture is drawn smaller.
  draw(picture, colours, size, fullEm) {
    let measured;
    for (const scale of SCALES) if ((measured = this.#measure(picture, size, fullEm, scale)).fits) break;
    const { parts, leaves, piles, levels, em, headroom, above, free } = measured;
    const rise = Math.min(free / (levels || 1), MOST_RISE_EMS * em);
    const top = headroom + (free - rise * levels) / 2;
    const floor = top + rise * levels + above;
    for (const one of parts) {
      one.y = one.part.branches ? top + one.level * rise : floor - one.slot.height - 0.1 * em;
      put(one.body, one.slot, one.part.branches ? one.y : floor + 0.3 * em);
      put(one.label, one.slot, one.y - one.label.offsetHeight - 0.1 * em);
    }
    const allDots = leaves.reduce((total, { slot }) => total + slot.count, 0);
    const linked = parts.filter((one) => one.above);
    this.links.replaceChildren(...linked.map((one) => link(one, 2 + (1.3 * em * one.slot.count) / allDots)));
    return placeDots(piles, colours, floor);
  }

  // The piles stand on one floor, with their figures under it. The questions share the height that is left.
  #measure(picture, { width, height }, fullEm, scale) {
    const [levels, em] = [levelsIn(picture), fullEm * scale];
    this.texts.style.fontSize = `${em}px`;
    const share = levels ? 0.52 - 0.06 * levels : picture.length > 1 ? 0.42 : 0.72; // of the height, for dots
    const piles = placePiles(picture, width, share * scale ** 2 * height, fullEm);
    const parts = this.#write(picture, piles.slots, levels ? "answer of-pile" : "group", em);
    const leaves = parts.filter(({ part }) => !part.branches);
    const above = Math.max(...leaves.map(({ slot, label }) => slot.height + label.offsetHeight)) + 0.2 * em;
    const below = tallest(leaves.map(({ body }) => body)) + 0.3 * em;
    const headroom = levels ? parts[0].label.offsetHeight + 0.4 * em : 0;
    const free = height - headroom - above - below;
    const needed = (one) => one.above.body.offsetHeight + (one.part.branches ? one.label.offsetHeight : 0) + 0.5 * em;
    const fits = free >= levels * Math.max(0, ...parts.filter((one) => one.above).map(needed));
    return { parts, leaves, piles, levels, em, headroom, above, free: Math.max(0, free), fits };
  }

  // Puts each part's texts on the page, so that they can be measured.
  #write(picture, slots, labelClass, em) {
    const parts = [];
    const write = (part, level, above) => {
      const slot = slots.get(part);
      const text = (className, title, ...content) =>
        html("div", { class: `${className}${part.lit ? " lit" : ""}`, title, style: `max-width:${slot.width - 0.5 * em}px` }, ...content);
      const label = text(part.branches ? "answer" : labelClass, part.label, ...part.label.split("\n").map((line) => html("div", {}, ...breakable(line))));
      const body = part.branches
        ? text("question", part.question, html("span", {}, ...breakable(part.question)))
        : text("figures", part.figure, html("b", {}, ...breakable(part.figure)), ...part.captions.map((line) => html("span", {}, line)));
      const one = { part, level, above, slot, label, body };
      parts.push(one);
      part.branches?.forEach((branch) => write(branch, level + 1, one));
    };
    for (const part of picture) {
      placeQuestions(part, slots);
      write(part, 0, null);
    }
    this.texts.replaceChildren(...parts.flatMap(({ label, body }) => [label, body]));
    return parts;
  }
}
