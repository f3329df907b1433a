// What every component builds on: one object for its element, and one line of events for the whole window.

// Each component gets its own copy of this module, so what they share hangs on the window.
export const outbox = (globalThis.dtvizOutbox ??= {
  window: Math.random().toString(36).slice(2),
  last: 0,
  events: [], // not yet acknowledged
  reading: 0, // reads that are under way
  deliver() {}, // outbox.js takes over once it is mounted
});

const REFUSED = 422; // the answer has a message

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
  #behind = null; // the last ticket that the server did not know

  send(name, value) {
    this.#sent = post(this.data.ticket, name, value);
  }

  // Asks this component's reader on the server. Null if the page is out of date, and then newer data follows.
  async read(query) {
    const { url, token, ticket } = this.data.read;
    const asked = Object.entries({ ...query, ticket }).filter(([, value]) => value !== null && value !== undefined);
    const answer = await fetch(`${url}?${new URLSearchParams(asked)}`, { headers: { "X-Dtviz-Token": token } }).catch(() => null);
    if (answer?.ok || answer?.status === REFUSED) return answer;
    if (answer && this.data.read?.ticket === ticket && this.#behind !== ticket && !outbox.events.length) post(null, "catch_up");
    this.#behind = ticket;
    return null;
  }

  // The page counts as unsettled until the work is done.
  pending(work) {
    outbox.reading++;
    return work.finally(() => outbox.reading--);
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
