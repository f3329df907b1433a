// Panning and zooming a drawing by mouse, wheel or touch.

const VIEW_MARGIN = 4;
const READABLE = 0.7; // the least scale at which text is shown
const MOST_FITTED = 1.35;
const DRAG_PIXELS = 4; // a shorter move is a click

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  scrolls = false; // the drawing is an outline, which scrolls as a page does
  moved = false; // by the user, since the last fit
  dragged = false; // during the latest press
  #pointers = new Map();

  constructor(frame, world) {
    this.frame = frame;
    this.world = world;
    frame.onpointerdown = (event) => {
      this.#pointers.set(event.pointerId, event);
      this.dragged = false;
    };
    frame.onpointermove = (event) => this.#drag(event);
    frame.onpointerup = frame.onpointercancel = frame.onpointerleave = (event) => this.#pointers.delete(event.pointerId);
    frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  get box() {
    return this.frame.getBoundingClientRect();
  }

  get isFar() {
    return this.scale < READABLE;
  }

  move(x, y, scale = this.scale) {
    Object.assign(this, { x, y, scale });
    this.world.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.frame.classList.toggle("far", this.isFar);
  }

  // If the drawing cannot fit at `least`, it is shown at that scale around the point `centre`.
  fit([width, height], least, centre) {
    const box = this.box;
    const whole = Math.min((box.width - 2 * VIEW_MARGIN) / width, (box.height - 2 * VIEW_MARGIN) / height);
    const scale = Math.max(Math.min(whole, MOST_FITTED), least, 0.005);
    const start = (room, length, middle, share) => {
      const spare = room - length * scale;
      if (spare >= 0) return Math.max(spare * share, Math.min(spare / 2, VIEW_MARGIN));
      return Math.min(VIEW_MARGIN, Math.max(spare - VIEW_MARGIN, room / 2 - middle * scale));
    };
    this.move(start(box.width, width, centre.x, 1 / 2), start(box.height, height, centre.y, 1 / 4), scale);
    this.moved = false;
  }

  zoom(factor, x = this.box.width / 2, y = this.box.height / 2) {
    if (this.scrolls) return;
    const scale = Math.min(Math.max(this.scale * factor, 0.005), 4);
    const ratio = scale / this.scale;
    this.move(x - (x - this.x) * ratio, y - (y - this.y) * ratio, scale);
    this.moved = true;
  }

  // From afar this goes straight to where text can be read, with the element in the middle.
  zoomTo(element, factor) {
    const wasFar = this.isFar;
    const middle = () => {
      const [box, own] = [this.box, element.getBoundingClientRect()];
      return [own.left + own.width / 2 - box.left, own.top + own.height / 2 - box.top];
    };
    this.zoom(wasFar ? 1 / this.scale : factor, ...middle());
    const [x, y] = middle();
    if (wasFar) this.move(this.x + this.box.width / 2 - x, this.y + this.box.height / 2 - y);
    this.reveal([element]);
  }

  // Pan as little as will bring the elements into view; the first of them has priority.
  reveal(elements) {
    for (const element of [...elements].reverse()) {
      const [box, own] = [this.box, element.getBoundingClientRect()];
      const shift = (low, high) => Math.max(box[low] + 2 - own[low], Math.min(0, box[high] - 2 - own[high]));
      if (this.scrolls) this.frame.scrollTop -= shift("top", "bottom");
      else this.move(this.x + shift("left", "right"), this.y + shift("top", "bottom"));
    }
  }

  #drag(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before || this.scrolls) return;
    const [dx, dy] = [event.clientX - before.clientX, event.clientY - before.clientY];
    if (!this.dragged && Math.hypot(dx, dy) < DRAG_PIXELS) return;
    this.dragged = this.moved = true;
    this.frame.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    if (!other) return this.move(this.x + dx, this.y + dy);
    const apart = (pointer) => Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY) || 1;
    this.zoom(apart(event) / apart(before), other.clientX - this.box.left, other.clientY - this.box.top);
  }

  #wheel(event) {
    if (this.scrolls) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 20 : 1);
    this.zoom(Math.exp(-pixels / 500), event.clientX - this.box.left, event.clientY - this.box.top);
  }
}
