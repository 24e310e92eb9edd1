// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to remove
const CONTROLS = /\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e]/g;

/** Leaves nothing that a terminal would obey. Tabs and line ends stay. */
export function withoutControls(text: string): string {
  return text.replace(CONTROLS, (control) => (control === "\r" ? "\n" : ""));
}

/** Cuts to `maxChars` with an ellipsis, never inside a surrogate pair. */
export function clip(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${text.slice(0, maxChars - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function oneLine(text: string, maxChars = Number.POSITIVE_INFINITY): string {
  return clip(withoutControls(text.replace(/[\s\x85]+/g, " ")).trim(), maxChars);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
