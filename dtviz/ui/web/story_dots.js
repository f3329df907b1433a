// The rows as dots on a canvas. A dot is [x, y, radius, opacity], and moves from wherever it is now.

const MOVE_MILLISECONDS = 900;
const eased = (time) => time * time * (3 - 2 * time);

export class Dots {
  canvas = document.createElement("canvas");
  #now = [];
  #frame = 0;

  move(places, colours, { width, height }, animated) {
    this.stop();
    const scale = globalThis.devicePixelRatio;
    Object.assign(this.canvas, { width: width * scale, height: height * scale });
    this.canvas.getContext("2d").scale(scale, scale);
    const moves = animated && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    const [from, start] = [this.#now, performance.now()];
    const frame = () => {
      const time = moves ? Math.min((performance.now() - start) / MOVE_MILLISECONDS, 1) : 1;
      const between = (old, to) => to.map((end, index) => end + (old[index] - end) * (1 - eased(time)));
      this.#now = places.map((dots, colour) => dots.map((to, dot) => between(from[colour]?.[dot] ?? to, to)));
      this.#paint(colours, width, height);
      this.canvas.dataset.moving = time < 1;
      if (time < 1) this.#frame = requestAnimationFrame(frame);
    };
    frame();
  }

  stop() {
    cancelAnimationFrame(this.#frame);
  }

  #paint(colours, width, height) {
    const context = this.canvas.getContext("2d");
    context.clearRect(0, 0, width, height);
    this.#now.forEach((dots, colour) => {
      context.fillStyle = colours[colour];
      for (const [x, y, radius, opacity] of dots) {
        context.globalAlpha = opacity;
        context.beginPath();
        context.arc(x, y, radius, 0, 2 * Math.PI);
        context.fill();
      }
    });
  }
}
