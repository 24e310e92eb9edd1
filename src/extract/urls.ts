export interface FoundUrl {
  /** Exactly `text.slice(start, end)`. */
  url: string;
  start: number;
  end: number;
}

const SCHEME = /https?:\/\//gi;
/** Ends a URL wherever it stands: space, controls, quotes, and the punctuation of scripts that put no space after it. */
const TERMINATOR = /[\s\p{Cc}<>"`|“”‘«»…—。、，；：！？（）「」『』【】《》]/u;
const TRAILING_PUNCTUATION = ".,;:!?'’*_~\\";
const CLOSER_OF: Record<string, string> = { "(": ")", "[": "]", "{": "}" };

/** The http(s) URLs in prose, Markdown or source, without the punctuation and link syntax around them. */
export function findUrls(text: string): FoundUrl[] {
  const found: FoundUrl[] = [];
  const scheme = new RegExp(SCHEME);
  for (let match = scheme.exec(text); match; match = scheme.exec(text)) {
    const start = match.index;
    const stop = endOfRun(text, scheme.lastIndex, text[start - 1] === "'");
    // Inside `](…)` or `<…>` the delimiters say where the URL ends, punctuation included.
    const delimited =
      (text.startsWith("](", start - 2) && text[stop] === ")") || (text[start - 1] === "<" && text[stop] === ">");
    let end = stop;
    while (!delimited && end > scheme.lastIndex && TRAILING_PUNCTUATION.includes(text.charAt(end - 1))) end--;
    const url = text.slice(start, end);
    if (URL.parse(url)) found.push({ url, start, end });
    scheme.lastIndex = stop;
  }
  return found;
}

/** Brackets belong to a URL only in pairs. */
function endOfRun(text: string, from: number, singleQuoted: boolean): number {
  const open: number[] = [];
  let at = from;
  for (; at < text.length; at++) {
    const character = text.charAt(at);
    if (character >= "a" && character <= "z") continue;
    if (TERMINATOR.test(character) || (singleQuoted && character === "'")) break;
    if (character === "\\" && !/[_*~()[\]&#]/.test(text.charAt(at + 1))) break;
    if ((character === "," || character === ";") && /^https?:\/\//i.test(text.slice(at + 1, at + 9))) break;
    if (character === "[" && /^\[\^?\d{1,3}\](?![=[\w])/.test(text.slice(at, at + 7))) break;
    if (character in CLOSER_OF) {
      open.push(at);
    } else if (")]}".includes(character)) {
      if (CLOSER_OF[text.charAt(open.at(-1) ?? -1)] !== character) break;
      open.pop();
    }
  }
  return at;
}

/** The absolute form of a reference, if it is an http(s) address. */
export function webLink(reference: string | undefined, base?: string): string | undefined {
  const url = reference ? URL.parse(reference, base) : null;
  return url?.protocol === "http:" || url?.protocol === "https:" ? url.href : undefined;
}

export function webLinks(references: (string | undefined)[], base?: string): string[] {
  return [...new Set([...new Set(references)].flatMap((reference) => webLink(reference, base) ?? []))];
}

const LINK_DESTINATION = /\]\(([^\s()<>]{1,2000})[ )]|^ {0,3}\[[^\]^\n]{1,200}\]: +([^\s<>]{1,2000})/gm;

/** The web addresses that a text spells out and, if it is Markdown, those that it links to. */
export function linksIn(text: string, isMarkdown: boolean, base: string | undefined): string[] {
  const destinations = isMarkdown ? Array.from(text.matchAll(LINK_DESTINATION), (link) => link[1] ?? link[2]) : [];
  return webLinks([...findUrls(text).map(({ url }) => url), ...destinations], base);
}
