// Where a step's questions, piles and dots go. Sizes are in pixels, and `em` is the story's type size.

const LEAST_PILE_EMS = 7; // room for its figure
const MOST_SPACING_EMS = 2.6;

const pilesOf = (part) => (part.branches ? part.branches.flatMap(pilesOf) : [part]);
const levelsOf = (part) => (part.branches ? 1 + Math.max(...part.branches.map(levelsOf)) : 0);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const dotsIn = (pile) => sum(pile.dots.flat().map(([start, end]) => end - start));

export const levelsIn = (picture) => Math.max(...picture.map(levelsOf));

// The largest dots with which the piles fit side by side.
function grid(counts, width, height, least, em) {
  for (let spacing = MOST_SPACING_EMS * em; ; spacing *= 0.96) {
    const lines = Math.max(1, Math.min(Math.floor(height / spacing), Math.ceil(Math.sqrt(Math.max(...counts)))));
    const widths = counts.map((count) => Math.max(least, Math.ceil(count / lines) * spacing + em));
    if (sum(widths) <= width || spacing < 1) return { spacing, lines, widths };
  }
}

// Gives each pile a slot across `width`, and a block of dots: square if it is small, and at most `height` high.
export function placePiles(picture, width, height, em) {
  const piles = picture.flatMap(pilesOf);
  const counts = piles.map(dotsIn);
  const wanted = levelsIn(picture) ? LEAST_PILE_EMS * em : 14 * em; // without a tree, conditions stand above
  const least = Math.min(Math.max(wanted, (0.7 * width) / piles.length), (0.84 * width) / piles.length);
  const { spacing, lines, widths } = grid(counts, width, height, least, em);
  const spare = (width - sum(widths)) / piles.length;
  let left = 0;
  const slots = new Map();
  piles.forEach((pile, index) => {
    const room = widths[index] + spare;
    const count = counts[index];
    const own = Math.min(lines, Math.max(Math.ceil(Math.sqrt(count)), Math.ceil(count / Math.floor((room - em) / spacing)) || 0));
    slots.set(pile, { left, width: room, x: left + room / 2, count, lines: own, height: own * spacing });
    left += room;
  });
  return { slots, spacing };
}

// A question stands midway between its outer branches, and its slot spans theirs.
export function placeQuestions(part, slots) {
  if (!part.branches) return slots.get(part);
  const below = part.branches.map((branch) => placeQuestions(branch, slots));
  const [first, last] = [below[0], below.at(-1)];
  const [left, width] = [first.left, last.left + last.width - first.left];
  const slot = { left, width, x: (first.x + last.x) / 2, count: sum(below.map(({ count }) => count)) };
  slots.set(part, slot);
  return slot;
}

// For each colour, the place of each of its dots. A pile fills column by column, so it reads as a bar.
export function placeDots({ slots, spacing }, colours, floor) {
  const places = colours.map(() => []);
  for (const [pile, { x, count, lines }] of slots) {
    if (pile.branches) continue;
    const left = x - (Math.ceil(count / lines) * spacing) / 2;
    let filled = 0;
    pile.dots.forEach((ranges, colour) => {
      for (const [start, end] of ranges) {
        for (let dot = start; dot < end; dot++, filled++) {
          const [column, line] = [Math.floor(filled / lines), filled % lines];
          places[colour][dot] = [left + (column + 0.5) * spacing, floor - (line + 0.5) * spacing, 0.41 * spacing, pile.lit ? 1 : 0.55];
        }
      }
    });
  }
  return places;
}
