// A compact table. A row with a note or a verdict takes two lines.

import { Component, mounted } from "./component.js";
import { breakable, fill, html } from "./dom.js";

function rowLines(row, data, pick) {
  const cells = row.cells.map((text, column) => {
    if (column === 0) return html("th", { scope: "row", title: text }, ...breakable(text));
    const decides = data.headings[column].decides;
    return html("td", { class: decides && "decides", style: decides && `--bar:${100 * row.bar}%` }, text);
  });
  const body = html("tbody", { class: `${row.marked ? "marked" : ""} ${row.dimmed ? "dimmed" : ""}` }, html("tr", {}, ...cells));
  if (row.note || row.verdict) {
    const both = html("div", {}, html("span", { title: row.note }, row.note), html("span", {}, row.verdict));
    body.append(html("tr", { class: "second" }, html("td", { colspan: cells.length }, both)));
  }
  if (data.ticket) {
    fill(body, { tabindex: 0, onclick: pick });
    body.onkeydown = (event) => {
      const neighbour = { ArrowDown: body.nextElementSibling, ArrowUp: body.previousElementSibling }[event.key];
      if (neighbour) neighbour.focus();
      else if (event.key === "Enter" || event.key === " ") pick();
      else return;
      event.preventDefault();
    };
  }
  return body;
}

class TableView extends Component {
  root = html("div", { class: "dtviz-table" });

  draw() {
    const { data, root } = this;
    const content = JSON.stringify([data.headings, data.rows, Boolean(data.ticket)]);
    root.style.maxHeight = data.height ? `${data.height / 15}rem` : "";
    if (content !== this.content) {
      this.content = content;
      const headings = data.headings.map(({ text, help, decides }) => html("th", { scope: "col", title: help || null, class: decides && "decides" }, text));
      const rows = data.rows.map((row, index) => rowLines(row, data, () => this.#pick(index)));
      root.replaceChildren(html("table", {}, html("thead", {}, html("tr", {}, ...headings)), ...rows));
      root.scrollTop = 0;
      this.revealed = null;
    }
    if (!this.ahead) this.#highlight(data.ticket ? data.picked : null);
  }

  #pick(index) {
    this.#highlight(index);
    this.send("pick", index);
  }

  #highlight(picked) {
    this.root.querySelectorAll("tbody").forEach((body, index) => {
      if (index === picked) body.setAttribute("aria-selected", "true");
      else body.removeAttribute("aria-selected");
    });
    // A table opens on its first rows, whichever was picked by default.
    if (this.revealed !== undefined && picked !== this.revealed) requestAnimationFrame(() => this.#reveal());
    this.revealed = picked;
  }

  // Only the table scrolls: the page must stay where the user is looking.
  #reveal() {
    const row = this.root.querySelector("[aria-selected]")?.getBoundingClientRect();
    if (!row) return;
    const frame = this.root.getBoundingClientRect();
    const top = frame.top + this.root.querySelector("thead").offsetHeight;
    if (row.top < top - 1 || row.bottom > frame.bottom + 1) this.root.scrollTop += row.top - top;
  }
}

export default mounted(TableView);
