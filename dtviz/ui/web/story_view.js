// The story's player as a component of the app.

import { Component, mounted } from "./component.js";
import { StoryPlayer } from "./story_player.js";

class StoryView extends Component {
  #player = new StoryPlayer(() => this.ahead || this.send("leave"));
  root = this.#player.root;

  draw(old) {
    if (JSON.stringify(old.story) !== JSON.stringify(this.data.story)) this.#player.load(this.data.story);
  }

  destroy() {
    this.#player.destroy();
  }
}

export default mounted(StoryView);
