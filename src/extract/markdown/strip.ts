// A search from one opener never runs past the next, so text made of nothing but openers still takes linear time.
/** The `](destination "title")` that ends a Markdown link. */
const LINK_END = String.raw`\]\((?:[^()\n\\]|\\.|(?<!\])\([^()\n]{0,500}\)){0,2000}\)`;
const LINK_ENDS = new RegExp(LINK_END, "g");
const IN_BRACKETS = String.raw`[^[\]\\]|\\.`;
const LINK_TEXT = String.raw`(?:${IN_BRACKETS}|\[(?:${IN_BRACKETS}){0,200}\]){0,1000}`;
const LINK = new RegExp(String.raw`(?<!\\)!?\[(${LINK_TEXT})${LINK_END}`, "g");
/** An escape, a code span, a run of emphasis marks or an anchor tag, whichever comes first. */
const INLINE_MARKUP =
  /\\([!-/:-@[-`{-~])|(`{1,4})(?!`)(.{1,500}?)\2|(?<=\S)(?:\*{1,3}|~~)|(?:\*{1,3}|~~)(?=\S)|<\/?a(?: [^<>]{0,200})?>/g;

/** The words of some Markdown as a reader sees them. */
export function stripMarkup(markdown: string): string {
  let text = markdown;
  // Twice, since an image can be the text of a link.
  for (let pass = 0; pass < 2 && text.includes("]("); pass++) text = text.replace(LINK, "$1");
  return text
    .replace(LINK_ENDS, "")
    .replace(INLINE_MARKUP, (_, escaped?: string, _ticks?: string, code?: string) => escaped ?? code ?? "");
}

export function linkTargets(markdown: string): string {
  return markdown.match(LINK_ENDS)?.join(" ") ?? "";
}
