// Shared by every component. Users' text only ever enters the page as text nodes and attribute values.

const SVG = "http://www.w3.org/2000/svg";

export function fill(node, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);

// A name may break after an underscore or a dot, between the words of camelCase, and inside a word too long for any line.
const UNBROKEN = /.{1,20}?(?:_+|\.(?!\d)|\s|(?<=\p{Ll})(?=\p{Lu})|$)|.{1,20}/gsu;
export const breakable = (text) => (text.match(UNBROKEN) ?? []).flatMap((part) => [part, html("wbr")]);

export function iconButton(role, outline, onclick) {
  const icon = svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: outline }));
  return html("button", { type: "button", "data-role": role, onclick }, icon);
}

export function nameButton(button, text) {
  button.title = text;
  button.setAttribute("aria-label", text);
}

export const parentPath = (path) => (path.includes(".") ? path.slice(0, path.lastIndexOf(".")) : path === "root" ? null : "root");
