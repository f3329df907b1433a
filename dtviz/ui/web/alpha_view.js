// The alpha slider as a component of the app.
import { AlphaSlider } from "./alpha_slider.js";
import { Component, mounted } from "./component.js";

class AlphaView extends Component {
  #slider = new AlphaSlider((stop) => this.send("alpha", stop), () => this.ahead);
  root = this.#slider.root;

  draw() {
    this.#slider.draw(this.data);
  }

  destroy() {
    this.#slider.destroy();
  }
}

export default mounted(AlphaView);
