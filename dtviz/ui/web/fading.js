// Shows the tree as it is at one stop of the alpha slider, with no trip to the server.

import { parentPath, svg } from "./dom.js";

// The stop that the slider shows, or null for a tree between its stops. Until it is drawn, the server's.
export function shownStop({ stop, between }) {
  const shown = document.querySelector('[data-role="alpha"]')?.dataset.shown;
  if (shown === undefined) return between ? null : stop;
  return shown === "" ? null : Number(shown);
}

export function fade(view, shown) {
  const { nodes, between } = view.drawing.pruning;
  const [questions, stop] = shown === null && between ? [between, 0] : [nodes, shown ?? view.data.pruning.stop];
  view.map.follow(stop, view.data.maps?.[shown === null && between ? 1 : 0]);
  // The second stop, alpha 0, often cuts nothing; then the mark shows what goes at the third.
  const goesAt = (at) => Object.values(questions).some((own) => own.goneAt === at || own.folds[0]?.[0] === at);
  const next = stop === 0 && !goesAt(1) ? 2 : stop + 1;
  for (const [path, { node, edge }] of view.items) {
    const above = questions[parentPath(path)];
    const own = questions[path];
    const cutAway = Boolean(above && above.goneAt <= stop) || Boolean(own?.raised);
    if (cutAway !== node.hasAttribute("data-pruned")) {
      if (cutAway) node.setAttribute("data-pruned", "true");
      else node.removeAttribute("data-pruned");
    }
    edge?.classList.toggle("pruned", cutAway);
    if (!own) continue;
    const isLeaf = own.goneAt <= stop;
    node.classList.toggle("now-leaf", isLeaf && !cutAway);
    node.classList.toggle("cut", isLeaf);
    const goesNext = own.goneAt === next && above?.goneAt !== next;
    const holdsNext = own.goneAt > next && own.folds.some(([at]) => at === next);
    node.classList.toggle("next", goesNext || holdsNext);
    node.classList.toggle("holds-next", holdsNext);
    const fold = node.querySelector(".fold text");
    if (fold) {
      fold.dataset.whole ??= fold.textContent;
      const text = (!isLeaf && own.folds.findLast(([at]) => at <= stop)?.[1]) || fold.dataset.whole;
      if (fold.textContent !== text) fold.textContent = text;
    }
  }
}

// Gives each question the mark of going next.
export function prepareFading(view) {
  for (const path of Object.keys(view.drawing.pruning.nodes)) {
    const { node } = view.items.get(path);
    const left = Number(node.querySelector(".box").getAttribute("x"));
    node.append(svg("text", { class: "scissors", x: left - 1, y: view.isOutline ? 16 : 4 }, "✂"));
  }
}
