// What every component builds on: one object for its element, and one line of events for the whole window.

// Each component gets its own copy of this module, so what they share hangs on the window.
export const outbox = (globalThis.dtvizOutbox ??= {
  window: Math.random().toString(36).slice(2),
  last: 0,
  events: [], // not yet acknowledged
  deliver() {}, // outbox.js takes over once it is mounted
});

export function post(ticket, name, value = null) {
  outbox.events.push({ number: ++outbox.last, ticket, name, value });
  outbox.deliver();
  return outbox.last;
}

export const appliedIn = (data) => data.applied?.[outbox.window] ?? 0;

// A subclass has a `root` element and a `draw(old)` that shows `this.data`.
export class Component {
  data = {};
  #sent = 0;

  send(name, value) {
    this.#sent = post(this.data.ticket, name, value);
  }

  // While this holds, the data answers an older event: keep showing what the user has done since.
  get ahead() {
    return this.#sent > appliedIn(this.data);
  }

  destroy() {}
}

// Makes a module's default export, which Streamlit calls again whenever the data changes.
export function mounted(View) {
  return ({ parentElement: host, data, setStateValue }) => {
    if (!host.dtviz?.root.isConnected) {
      host.dtviz?.destroy();
      host.dtviz = new View();
      host.append(host.dtviz.root);
    }
    const view = host.dtviz;
    const old = view.data;
    Object.assign(view, { data, setStateValue });
    view.draw(old);
    // Streamlit also cleans up after a call that newer data overtook, while the view is still in use.
    return () => setTimeout(() => view.root.isConnected || view.destroy());
  };
}
