// Rows of text, as spreadsheets copy them. No function changes its argument, so old versions serve Undo.

const PASTED_CELL = /(?:"((?:[^"]|"")*)"|([^\t\r\n]*))(\t|\r\n?|\n|$)/gy;

export const widthOf = (rows) => rows.reduce((most, row) => Math.max(most, row.length), 0);

export const letterOf = (column) => (column < 26 ? "" : letterOf(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));

export function pastedCells(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.replace(/[\r\n]+$/, "").matchAll(PASTED_CELL)) {
    rows.at(-1).push(plain ?? quoted.replaceAll('""', '"'));
    if (!end) break;
    if (end !== "\t") rows.push([]);
  }
  return rows;
}

export function withBlock(rows, top, left, block) {
  const changed = Array.from({ length: Math.max(rows.length, top + block.length) }, (_, row) => rows[row] ?? []);
  block.forEach((cells, offset) => {
    const old = changed[top + offset];
    const length = Math.max(old.length, left + cells.length);
    changed[top + offset] = Array.from({ length }, (_, column) => cells[column - left] ?? old[column] ?? "");
  });
  return changed;
}
