import { decodeHTMLStrict } from "entities/decode";

/** Where a piece of text stands, which decides how much of it Markdown could misread. */
export interface TextContext {
  atLineStart: boolean;
  inLink: boolean;
  /** The whole paragraph's text, or undefined if it has markup of ours that a lone `*` or `~` could pair with. */
  paragraph: string | undefined;
}

const SIGNS = /[\\`*_~[\]<&]/;
/** TeX that a script would typeset: `$$…$$`, `\(…\)`, `\[…\]`, an environment, or `$…$` around a command or a script. */
const TEX =
  /\$\$[^$`]{1,2000}\$\$|\\\((?:[^\\`]|\\[^()`]){1,1000}\\\)|\\\[(?:[^\\`]|\\[^[\]`]|\\\\\[){1,2000}\\\]|\\begin\{(?<environment>\w{1,20}\*?)\}(?:[^\\`]|\\(?!begin\{\k<environment>\})[^`]){1,2000}?\\end\{\k<environment>\}|(?<![\w$])\$ (?=[^$`]{0,200}\\[a-z]{2})[^$`]{1,200} \$(?![\w$])|(?<![\w$])\$(?=[^$`]{0,200}[\\^_*])[^\s$`](?:[^$`]{0,200}[^\s$`])?\$(?![\w$])/;
const BARE_URL = /(?<![^\s(])https?:\/\/[^\s<>]{0,2000}[^\s<>.,:;!?)"']/;
const TOKEN = new RegExp(`(${TEX.source})|(${BARE_URL.source})|_+|[\\\\\`*~[\\]<&]`, "g");
/** GFM makes a link of a bare address and shows the backslashes in it, unless its "." or ":" is escaped too. */
const AUTOLINK = /(?<!\\)<https?:[^\s<>]*>|(www(?=\.)|https?(?=:\/\/))/gi;
const BLOCK_START =
  /^(?:#{1,6}(?= |$)|>|[-+](?= |$)|\*(?= |$)|[-=|:][-=|: ]*$|_[_ ]*$|\*[* ]*$|~~~|\[[ xX]\]|\[[^\]]*(?:\]:|$))/;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/** Escapes what a GFM parser would take for markup, and nothing else. */
export function escapeText(text: string, context: TextContext): string {
  const escaped = SIGNS.test(text) ? escapeSigns(text, context) : text;
  return context.atLineStart ? escapeLineStart(escaped) : escaped;
}

function escapeLineStart(text: string): string {
  const first = text.charCodeAt(0);
  if (first >= 48 && first <= 57) return text.replace(/^(\d{1,9})([.)])(?= |$)/, "$1\\$2");
  return BLOCK_START.test(text) ? `\\${text}` : text;
}

function escapeSigns(text: string, { inLink, paragraph }: TextContext): string {
  const pairs = new Map<string, boolean>();
  const canPair = (sign: string): boolean => {
    if (!pairs.has(sign))
      pairs.set(sign, paragraph === undefined || paragraph.indexOf(sign) !== paragraph.lastIndexOf(sign));
    return pairs.get(sign) as boolean;
  };
  const replace = (token: string, tex: string | undefined, _: unknown, url: string | undefined, at: number): string => {
    if (url !== undefined && !inLink) {
      const isEntityEnd = text[at + url.length] === ";" && /&#?\w+$/.test(url);
      return isEntityEnd || /[\\`*~[\]]|&#?\w+;|[\W_]_|_\W|_$/.test(url) ? `<${url}>` : url;
    }
    if (tex !== undefined && !inLink) return defuseTex(tex);
    if (tex !== undefined || url !== undefined)
      return token.replace(/[\\`*~[\]<]|&(?=#?\w+(?:;|$))|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&");
    const before = text[at - 1] ?? "";
    const after = text[at + token.length] ?? "";
    const isSpaced = before === " " && after === " ";
    switch (token[0]) {
      case "\\":
        return /[^!-/:-@[-`{-~]/.test(after) ? token : "\\\\";
      case "*":
        return isSpaced || !canPair("*") ? token : "\\*";
      case "_":
        return isSpaced || (WORD_CHARACTER.test(before) && WORD_CHARACTER.test(after)) || !canPair("_")
          ? token
          : "\\_".repeat(token.length);
      case "~":
        // After a space it cannot close a pair, so "~5 to ~10" is safe.
        return (before === " " && paragraph !== undefined) || !canPair("~") ? token : "\\~";
      case "[":
        return inLink || after === "^" ? "\\[" : token;
      case "]":
        return inLink || after === "(" ? "\\]" : token;
      case "<":
        return /^<(?:[a-z/!?]|$|[^\s<>]*(?:@|$))/i.test(text.slice(at, at + 80)) ? "\\<" : token;
      case "&":
        return isCharacterReference(text.slice(at, at + 40)) ? "\\&" : token;
      default:
        return `\\${token}`;
    }
  };
  const escaped = text.replace(TOKEN, replace);
  if (inLink || escaped.length === text.length) return escaped;
  return escaped.replace(/\S+/g, (word) => (word.includes("\\") ? breakAutolinks(word) : word));
}

const breakAutolinks = (word: string): string => word.replace(AUTOLINK, (all, start) => (start ? `${all}\\` : all));

function isCharacterReference(text: string): boolean {
  const written = /^&#?\w+;/.exec(text)?.[0];
  return written !== undefined && decodeHTMLStrict(written) !== written;
}

/** Keeps a bare address at the end of escaped text from taking in the markup that touches it. */
export function endAutolink(text: string): string {
  const start = text.lastIndexOf(" ") + 1;
  const word = text.slice(start);
  const ended = /^https?:\/\/[^<>\\]+$/.test(word) ? `<${word}>` : breakAutolinks(word);
  return ended === word ? text : text.slice(0, start) + ended;
}

/** TeX is left as written, but for spaces, which TeX ignores, where Markdown would see a tag or a link. */
export function defuseTex(tex: string): string {
  return tex.replace(/<(?=[a-z/!?])|\](?=\()|\[(?=\^)/gi, "$& ");
}

function longestRun(text: string, run: RegExp): number {
  let longest = 0;
  for (const [match] of text.matchAll(run)) longest = Math.max(longest, match.length);
  return longest;
}

export function codeSpan(code: string): string {
  if (!code.includes("`")) return `\`${code}\``;
  const ticks = "`".repeat(longestRun(code, /`+/g) + 1);
  return `${ticks} ${code} ${ticks}`;
}

export function codeBlock(code: string, language: string): string {
  const fence = "`".repeat(Math.max(2, longestRun(code, /`{3,}/g)) + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

/** A URL as the target of a link. Balanced parentheses, as in many wiki addresses, can stay. */
export function destination(url: string): string {
  if (!/[()\\ <>|`;]/.test(url)) return url;
  const isBalanced = !/[()]/.test(url.replace(/\([^()]*\)/g, ""));
  const encode = (sign: string): string => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`;
  return url.replace(isBalanced ? /[\\ <>|`]/g : /[()\\ <>|`]/g, encode).replace(/&(?=#?\w+;)/g, "\\&");
}
