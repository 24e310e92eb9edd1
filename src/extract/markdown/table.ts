import { layOutGrid, type Row } from "./grid.js";

export interface TableLine {
  text: string;
  /** The index of the last row that the line stands for. */
  row: number;
}

/** GFM has one header row, so up to this many are merged into it. */
const MAX_HEADER_ROWS = 3;

export function textTable(rows: readonly Row[], texts: readonly string[][]): TableLine[] {
  return layOutGrid(rows, texts, false)
    .map((cells, row) => ({ text: cells.join("\t").trimEnd(), row }))
    .filter(({ text }) => text !== "");
}

export function pipeTable(rows: readonly Row[], texts: readonly string[][]): TableLine[] {
  const grid = layOutGrid(rows, texts, true);
  const isUsed: boolean[] = [];
  for (const cells of grid) for (let x = 0; x < cells.length; x++) isUsed[x] ||= cells[x] !== "";
  const columns = isUsed.flatMap((used, x) => (used ? x : []));
  if (columns.length === 0) return [];

  let headerCount = 0;
  while (
    headerCount < MAX_HEADER_ROWS &&
    rows[headerCount]?.isHeader &&
    (headerCount === 0 || rows[headerCount]?.cells.length !== 1)
  )
    headerCount++;
  if (headerCount === rows.length) headerCount = 1;
  if (
    headerCount === 0 &&
    grid.length > 1 &&
    grid[0]?.every((text, x) => /^\*\*.*\*\*$/.test(text) || (x === 0 && text === ""))
  )
    headerCount = 1;
  const headerRows = grid.slice(0, headerCount);
  const header = columns.map((x) =>
    [...new Set(headerRows.map((cells) => cells[x] ?? ""))].filter(Boolean).join(" / "),
  );

  const lines = [{ text: `${pipeRow(header)}\n${pipeRow(columns.map(() => "---"))}`, row: headerCount - 1 }];
  // Short rows are padded only in a narrow table: in a wide one, padding could outweigh the page.
  const width = columns.length <= 32 ? columns.length : 0;
  for (let row = headerCount; row < grid.length; row++) {
    const cells = (grid[row] as string[]).filter((_, x) => isUsed[x]);
    if (cells.every((text) => text === "")) continue;
    while (cells.length < width) cells.push("");
    lines.push({ text: pipeRow(cells), row });
  }
  return lines;
}

function pipeRow(cells: readonly string[]): string {
  return `| ${cells.map((text) => (text.includes("|") ? escapePipes(text) : text)).join(" | ")} |`;
}

/** Only TeX leaves a lone backslash before a pipe, and it has another name for that sign. */
const escapePipes = (text: string): string =>
  text.replace(/\\.|\|/g, (sign) => (sign === "|" ? "\\|" : sign === "\\|" ? "\\Vert " : sign));
