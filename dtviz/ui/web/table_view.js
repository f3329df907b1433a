// A compact table. A row with a note or a verdict takes two lines.

function rowLines(row, index, data, view) {
  const pick = () => {
    for (const other of view.root.querySelectorAll("tbody")) other.removeAttribute("aria-selected");
    body.setAttribute("aria-selected", "true");
    view.send("pick", index);
  };
  const cells = row.cells.map((text, column) => {
    if (column === 0) return html("th", { scope: "row", title: text }, text);
    const decides = data.headings[column].decides;
    return html("td", { class: decides && "decides", style: decides && `--bar:${100 * row.bar}%` }, text);
  });
  const body = html("tbody", { class: `${row.marked ? "marked" : ""} ${row.dimmed ? "dimmed" : ""}` }, html("tr", {}, ...cells));
  if (row.note || row.verdict) {
    const both = html("div", {}, html("span", { title: row.note }, row.note), html("span", {}, row.verdict));
    body.append(html("tr", { class: "second" }, html("td", { colspan: cells.length }, both)));
  }
  if (data.pickable) {
    fill(body, { tabindex: 0, onclick: pick, "aria-selected": index === data.picked && "true" }, []);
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

export default function (component) {
  const { data } = component;
  const view = instance(component, () => ({ root: html("div", { class: "dtviz-table" }) }));
  const { root } = view;
  const content = JSON.stringify([data.headings, data.rows]);
  root.style.maxHeight = data.height ? `${data.height / 15}rem` : "";
  if (content === view.content) {
    root.querySelectorAll("tbody").forEach((body, index) => {
      if (data.pickable && index === data.picked) body.setAttribute("aria-selected", "true");
      else body.removeAttribute("aria-selected");
    });
    return;
  }
  view.content = content;
  const headings = data.headings.map(({ text, help, decides }) => html("th", { scope: "col", title: help || null, class: decides && "decides" }, text));
  const rows = data.rows.map((row, index) => rowLines(row, index, data, view));
  root.replaceChildren(html("table", {}, html("thead", {}, html("tr", {}, ...headings)), ...rows));
  root.scrollTop = 0;
}
