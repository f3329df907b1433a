// Parts of HTML from the server, which has escaped every text in them. A panel may follow a tree's selection.
// In them, `data-set` and named fields change the query, `data-send` is an event, `data-open` a node to show,
// and `data-download` a file to save.
import { Component, mounted } from "./component.js";
import { html } from "./dom.js";
import { announce, listen, recalled, remember } from "./memory.js";

const TYPING_MILLISECONDS = 200;
const CONTROLS = "[data-set], [data-send], [data-open], [data-download]";
const LASTING = "tab"; // the one part of the query that outlasts a change of node

class PanelView extends Component {
  root = html("div", { class: "dtviz-panel" });
  #query = {};
  #parts = [];
  #answers = new Map(); // by query
  #shown = Promise.resolve();
  #released = Promise.resolve(); // a button that is replaced while it is held down loses its click
  #turn = 0;
  #listening = new AbortController();

  constructor() {
    super();
    this.root.onclick = (event) => this.#act(event.target.closest(CONTROLS));
    this.root.onpointerdown = ({ target }) => target.closest("button") && (this.#released = release());
    this.root.oninput = ({ target }) => this.#typed(target);
    this.root.onkeydown = (event) => this.#key(event);
    const [view, { signal }] = [() => this.data.follows?.key, this.#listening];
    listen("select", view, signal, (node) => node !== this.#query.node && this.#ask(this.#about(node)));
    listen("hover", view, signal, (node) => this.#answer(this.#about(node)));
  }

  destroy() {
    this.#listening.abort();
  }

  draw(old) {
    const { parts, read, follows, role } = this.data;
    if (role) this.root.dataset.role = role;
    if (!follows) return this.ahead || this.#show(parts);
    if (read.ticket === old.read?.ticket && read.token === old.read.token && this.#answers.size) return;
    this.#answers = new Map([[JSON.stringify({ node: "root" }), Promise.resolve(parts)]]);
    this.#ask(this.#about(recalled(follows.key, follows.subject).selected ?? "root"));
  }

  #about(node) {
    return { node, [LASTING]: recalled(this.data.role, null)[LASTING] };
  }

  #answer(query) {
    const [key, answers] = [JSON.stringify(query), this.#answers];
    const fetched = async () => {
      const found = await (await this.read(query))?.json();
      if (!found) answers.clear();
      return found && (found.parts ?? [html("p", { class: "say problem" }, found.error).outerHTML]);
    };
    if (!answers.has(key)) answers.set(key, fetched());
    return answers.get(key);
  }

  #ask(query, delay = 0) {
    const [turn, isNewNode] = [++this.#turn, query.node !== this.#query.node];
    this.#query = query;
    const shown = async () => {
      if (delay) await new Promise((done) => setTimeout(done, delay));
      const parts = turn === this.#turn && (await this.#answer(query));
      await this.#released;
      if (!parts || turn !== this.#turn) return;
      this.#show(parts, isNewNode);
      this.root.dataset.node = query.node;
    };
    this.#shown = this.pending(shown());
  }

  // Only the parts that differ are replaced, and they keep the focus, the caret and their scrolling.
  #show(parts, afresh = false) {
    const [focused, olds] = [document.activeElement, [...this.root.children]];
    const isTyping = focused?.matches("input") && !afresh;
    parts.forEach((text, place) => {
      const old = olds[place] ?? this.root.appendChild(html("div"));
      if (text === this.#parts[place] && !old.querySelector("input, select")) return;
      if (isTyping && old.contains(focused) && old.dataset.edited) return;
      const at = [...old.querySelectorAll("*")].indexOf(focused);
      const [top, isOpen] = [old.querySelector(".dtviz-table")?.scrollTop, old.querySelector("details")?.open];
      old.innerHTML = text;
      delete old.dataset.edited;
      if (isOpen) old.querySelector("details")?.setAttribute("open", "");
      old.querySelectorAll("*")[at]?.focus({ preventScroll: true });
      const table = old.querySelector(".dtviz-table");
      if (table) reveal(table, afresh ? 0 : top);
    });
    for (const old of olds.slice(parts.length)) old.remove();
    this.#parts = parts;
  }

  #typed(field) {
    const values = [...this.root.querySelectorAll(`[name="${field.name}"]`)].map((one) => one.value);
    field.closest(".dtviz-panel > div").dataset.edited = "true";
    this.#ask({ ...this.#query, cut: null, [field.name]: values.join(",") }, field.matches("input") ? TYPING_MILLISECONDS : 0);
  }

  #act(control) {
    const { set, send, open, download } = control?.dataset ?? {};
    if (set) this.#set(JSON.parse(set));
    if (open) announce("open", this.data.follows.key, Number(open));
    if (download) this.pending(this.#download(download));
    if (send) this.data.follows ? this.pending(this.#press(control.dataset.role)) : this.#pick(control);
  }

  #set(changes) {
    if (LASTING in changes) remember(this.data.role, { subject: null, [LASTING]: changes[LASTING] });
    for (const part of this.root.children) delete part.dataset.edited;
    this.#ask({ ...this.#query, ...changes });
  }

  // A button says all that it will do, so it is read from the panel that answers what was picked and typed before.
  async #press(role) {
    await this.#shown;
    const button = this.root.querySelector(`[data-role="${role}"]:enabled`);
    button?.closest("details")?.removeAttribute("open");
    if (button) this.send(button.dataset.send, { ...JSON.parse(button.dataset.value), ...this.#query });
  }

  #pick(row) {
    for (const one of row.parentNode.querySelectorAll("tbody")) one.setAttribute("aria-selected", one === row);
    this.#parts = [];
    this.send(row.dataset.send, JSON.parse(row.dataset.value));
  }

  async #download(name) {
    await this.#shown;
    const answer = await this.read({ ...this.#query, download: name });
    if (!answer?.ok) return;
    const href = URL.createObjectURL(await answer.blob());
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  #key(event) {
    const { target, key } = event;
    if (key === "Enter" && target.matches("input")) return this.#ask(this.#query);
    if (key === "Escape") return target.closest("details")?.removeAttribute("open");
    if (!target.matches("tbody")) return;
    const neighbour = { ArrowDown: target.nextElementSibling, ArrowUp: target.previousElementSibling }[key];
    if (neighbour) neighbour.focus();
    else if (key === "Enter" || key === " ") this.#act(target);
    else return;
    event.preventDefault();
  }
}

function release() {
  return new Promise((done) => {
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => setTimeout(done), { once: true });
  });
}

// Only the table scrolls: the page must stay where the user is looking.
function reveal(table, scrolled) {
  table.scrollTop = scrolled ?? 0;
  const row = table.querySelector('[aria-selected="true"]')?.getBoundingClientRect();
  const frame = table.getBoundingClientRect();
  const top = frame.top + table.querySelector("thead").offsetHeight;
  if (row && (row.top < top - 1 || row.bottom > frame.bottom + 1)) table.scrollTop += row.top - top;
}

export default mounted(PanelView);
