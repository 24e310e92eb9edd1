import type { Format } from "@firecrawl/anydoc-wasm";
import type { Metadata, Warning } from "../document.js";

/** An Office file as the library is to see it: with only the parts that hold text, and less what is hidden. */
export interface Prepared {
  format: Format;
  entries: [name: string, content: Buffer | string][];
  metadata: Metadata;
  /** The library heads each sheet with its name only where there are several. */
  firstSheetName?: string;
  warnings?: Warning[];
}

/** Rows times columns in use, in all of a file's sheets. Each takes about 2 KB and 50 µs to read. */
export const MAX_CELLS = 200_000;
/** A long text that many cells share is copied for each. */
export const MAX_CELL_CHARS = 50_000_000;

export const CELLS_CUT: Warning = {
  code: "truncated",
  message: `This file's tables are too large to read whole (the limit is ${MAX_CELLS} cells), and their last rows are missing. Look for a CSV version.`,
};
