// The grid for typing a table. Its cells live here, so typing never waits for the server, which only gets a copy.

import { letterOf, pastedCells, widthOf, withBlock } from "./cells.js";
import { Component, mounted } from "./component.js";
import { fill, html, iconButton, nameButton } from "./dom.js";

const [ROW_HEIGHT, COLUMN_WIDTH, MARGIN] = [28, 130, 64];
const [FEWEST_ROWS, FEWEST_COLUMNS, SPARE] = [8, 8, 2];
const PAUSE_MILLISECONDS = 700;
const UNSENT = "dtviz-unsent-cells";
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], PageUp: [-8, 0], PageDown: [8, 0] };

const place = (row, column) => `top:${(row + 1) * ROW_HEIGHT}px;left:${MARGIN + column * COLUMN_WIDTH}px`;
const span = (first, count) => Array.from({ length: count }, (_, offset) => first + offset);

class GridView extends Component {
  #rows = [];
  #past = [];
  #future = [];
  #row = 0;
  #column = 0;
  #rowStart = 0; // the column that Enter goes back to, after a run of Tabs
  #isTouched = false; // this visit to the cell is already a step of Undo
  #isEditing = false; // the arrows then move within the text
  #isLeaving = false; // Escape was pressed, so Tab goes to the next control
  #stamp = null; // of the cells that the server has yet to get
  #timer = null;

  // One field moves from cell to cell and keeps the focus, so no key is lost, even to an input method.
  #field = html("input", {
    autocomplete: "off",
    spellcheck: "false",
    oninput: () => this.#type(),
    onkeydown: (event) => this.#press(event),
    onpaste: (event) => this.#paste(event),
    onmousedown: (event) => (document.activeElement === this.#field ? void (this.#isEditing = true) : this.#point(event)),
    onblur: () => this.#flush(),
  });
  #cells = html("div", { role: "grid", onmousedown: (event) => this.#point(event) });
  #sheet = html("div", { class: "sheet" }, this.#cells, this.#field);
  #frame = html("div", { class: "frame", onscroll: () => this.#paint() }, this.#sheet);
  #buttons = {
    undo: iconButton("undo", "M6 3L3 6l3 3M3 6h6a3.5 3.5 0 010 7H7", () => this.#travel(this.#past, this.#future)),
    redo: iconButton("redo", "M10 3l3 3-3 3M13 6H7a3.5 3.5 0 000 7h2", () => this.#travel(this.#future, this.#past)),
  };
  root = html("div", { class: "dtviz-grid" }, this.#frame, html("div", { class: "tools" }, ...Object.values(this.#buttons)));

  draw(old) {
    if (this.data.table !== old.table) this.#open();
    if (this.#stamp === this.data.received) {
      this.#stamp = null;
      sessionStorage.removeItem(UNSENT);
    }
    if (this.#stamp === null && !this.#holds(this.data.rows)) {
      [this.#rows, this.#past, this.#future] = [this.data.rows, [], []];
      this.#go(this.#row, this.#column);
    } else if (this.#stamp !== null && !this.ahead && this.#timer === null) this.#send(); // after a reload, or a restart of the server
    this.#paint();
  }

  destroy() {
    this.#flush();
  }

  #holds(rows) {
    const within = (one, other) => one.every((cells, row) => cells.every((text, column) => text === (other[row]?.[column] ?? "")));
    return within(rows, this.#rows) && within(this.#rows, rows);
  }

  #open() {
    clearTimeout(this.#timer);
    const unsent = JSON.parse(sessionStorage.getItem(UNSENT));
    const { rows, stamp = null } = unsent?.table === this.data.table ? unsent : this.data;
    [this.#rows, this.#stamp, this.#timer, this.#past, this.#future] = [rows, stamp, null, [], []];
    this.#go(0, 0);
  }

  #change(rows, isNewStep = true) {
    if (isNewStep) [this.#past, this.#future] = [[...this.#past, this.#version], []];
    this.#keep(rows);
  }

  get #version() {
    return { rows: this.#rows, row: this.#row, column: this.#column };
  }

  #keep(rows) {
    [this.#rows, this.#stamp] = [rows, Math.random().toString(36).slice(2)];
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#send(), PAUSE_MILLISECONDS);
    this.#paint();
    try {
      sessionStorage.setItem(UNSENT, JSON.stringify({ table: this.data.table, stamp: this.#stamp, rows }));
    } catch {
      this.#flush(); // too many cells for the browser's store
    }
  }

  #flush() {
    if (this.#timer !== null) this.#send();
  }

  #send() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.send("cells", { rows: this.#rows, stamp: this.#stamp });
  }

  #travel(from, to) {
    if (!from.length) return;
    const { rows, row, column } = from.pop();
    to.push({ rows: this.#rows, row, column });
    this.#keep(rows);
    this.#go(row, column);
    this.#field.focus();
  }

  #type() {
    this.#change(withBlock(this.#rows, this.#row, this.#column, [[this.#field.value]]), !this.#isTouched);
    this.#isTouched = true;
  }

  #paste(event) {
    const text = event.clipboardData.getData("text/plain");
    if (!/[\t\r\n]/.test(text)) return;
    event.preventDefault();
    this.#change(withBlock(this.#rows, this.#row, this.#column, pastedCells(text)));
    this.#go(this.#row, this.#column);
  }

  #press(event) {
    if (event.isComposing || event.keyCode === 229) return;
    const [key, step] = [event.key, event.shiftKey ? -1 : 1];
    const command = event.ctrlKey || event.metaKey ? key.toLowerCase() : null;
    const isWithinText = this.#isEditing && MOVES[key]?.[1];
    if (command === "y" || (command === "z" && event.shiftKey)) this.#travel(this.#future, this.#past);
    else if (command === "z" || (key === "Escape" && this.#isTouched)) this.#travel(this.#past, this.#future);
    else if (key === "Escape") this.#isLeaving = true;
    else if (key === "F2") this.#edit();
    else if (key === "Enter") this.#go(this.#row + step, this.#rowStart);
    else if (key === "Tab" && !this.#isLeaving) this.#go(this.#row, this.#column + step, this.#rowStart);
    else if (key in MOVES && !isWithinText) this.#go(this.#row + MOVES[key][0], this.#column + MOVES[key][1]);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  #edit() {
    this.#isEditing = true;
    this.#field.setSelectionRange(this.#field.value.length, this.#field.value.length);
  }

  #point(event) {
    event.preventDefault();
    const { row, column } = event.target.closest("[data-row], [data-column]")?.dataset ?? {};
    if (event.target.matches("button") && row) this.#change(this.#rows.toSpliced(row, 1));
    // A column stays, emptied, since it is known by its place.
    else if (event.target.matches("button")) this.#change(withBlock(this.#rows, 0, Number(column), this.#rows.map(() => [""])));
    this.#go(Number(row ?? this.#row), Number(column ?? this.#column));
    this.#field.focus({ preventScroll: true });
  }

  #go(row, column, rowStart = column) {
    [this.#row, this.#column, this.#rowStart] = [row, column, rowStart].map((index) => Math.max(index, 0));
    this.#isTouched = this.#isEditing = this.#isLeaving = false;
    this.#field.value = this.#rows[this.#row]?.[this.#column] ?? "";
    fill(this.#field, { style: place(this.#row, this.#column), "aria-label": letterOf(this.#column) + (this.#row + 1) });
    this.#paint();
    if (document.activeElement === this.#field) this.#field.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.#field.setSelectionRange(0, this.#field.value.length);
  }

  // Only the cells in view are drawn, so a paste may be of any size.
  #paint() {
    const height = Math.max(this.#rows.length + SPARE, this.#row + SPARE, FEWEST_ROWS);
    const width = Math.max(widthOf(this.#rows) + SPARE, this.#column + SPARE, FEWEST_COLUMNS);
    fill(this.#sheet, { style: `height:${(height + 1) * ROW_HEIGHT}px;width:${MARGIN + width * COLUMN_WIDTH}px` });
    const { scrollTop, scrollLeft } = this.#frame;
    const inView = (scrolled, size, room, count) => span(Math.floor(scrolled / size), Math.ceil(room / size) + 1).filter((one) => one < count);
    const columns = inView(scrollLeft, COLUMN_WIDTH, innerWidth, width);
    const heading = (role, text, where, style, title) =>
      html("div", { role, ...where, style }, text, html("button", { type: "button", tabindex: -1, title, "aria-label": title }, "×"));
    const letters = columns.map((column) =>
      heading("columnheader", letterOf(column), { "data-column": column }, `${place(0, column)};top:${scrollTop}px`, this.data.texts.clear_column)
    );
    const lines = inView(scrollTop, ROW_HEIGHT, innerHeight / 2, height).map((row) => [
      heading("rowheader", row + 1, { "data-row": row }, `${place(row, 0)};left:${scrollLeft}px`, this.data.texts.remove_row),
      ...columns.map((column) => html("div", { role: "gridcell", "data-row": row, "data-column": column, style: place(row, column) }, this.#rows[row]?.[column] ?? "")),
    ]);
    this.#cells.replaceChildren(...[letters, ...lines].map((cells) => html("div", { role: "row" }, ...cells)));
    for (const [role, button] of Object.entries(this.#buttons)) nameButton(button, this.data.texts[role]);
    [this.#buttons.undo.disabled, this.#buttons.redo.disabled] = [!this.#past.length, !this.#future.length];
  }
}

export default mounted(GridView);
