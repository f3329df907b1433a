// The keyboard in a tree view.
import { parentPath } from "./dom.js";

// What a key does there, if anything. In the outline, up and down go line by line.
export function keyAction(view, event) {
  const path = view.items.has(view.selected) ? view.selected : "root"; // a new drawing may lack it
  const depthOf = (one) => (one === "root" ? 0 : one.split(".").length);
  const row = [...view.items.keys()].filter((other) => view.isOutline || depthOf(other) === depthOf(path));
  const [up, down, before, after] = view.isOutline ? ["Left", "Right", "Up", "Down"] : ["Up", "Down", "Left", "Right"];
  const go = (next) => {
    if (!next || view.items.get(next).node.classList.contains("unborn")) return;
    view.choose(next);
    view.reveal(next);
  };
  const action = {
    [`Arrow${up}`]: () => go(parentPath(path)),
    [`Arrow${down}`]: () => (view.children(path).length ? go(view.children(path)[0]) : view.fold(path)),
    [`Arrow${before}`]: () => go(row[row.indexOf(path) - 1]),
    [`Arrow${after}`]: () => go(row[row.indexOf(path) + 1]),
    Home: () => go("root"),
    Enter: () => view.fold(path),
    " ": () => view.fold(path),
    PageDown: () => view.more(path),
    "+": () => view.zoomIn(),
    "-": () => view.camera.zoom(1 / 1.3),
    0: () => view.fit(0),
  }[event.key];
  if (!action || event.ctrlKey || event.metaKey) return null;
  event.preventDefault();
  return action;
}
