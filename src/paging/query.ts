import { fold } from "./fold.js";

export interface Term {
  text: string;
  /** What other forms of the word share with it. */
  stem: string;
  /** "identifier": has punctuation that counts. "unspaced": from a script that does not mark where words end. */
  kind: "word" | "identifier" | "unspaced";
  weight: number;
}

export interface Query {
  terms: Term[];
  /** Each matches two neighbouring words of the query, side by side. */
  pairs: RegExp[];
  /** The query's words with one space between them. */
  phrase: string;
  /** The words as typed, by their folded form. */
  typed: Map<string, string>;
}

const MAX_TERMS = 48;
const MAX_TOKEN_CHARS = 200;
const UNSPACED_SCRIPTS = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"];
const UNSPACED = `[${UNSPACED_SCRIPTS.map((script) => `\\p{sc=${script}}`).join("")}ー]`;
const IS_UNSPACED = new RegExp(`^${UNSPACED}`, "u");
const WORDS = new RegExp(`${UNSPACED}+|(?:(?!${UNSPACED})[\\p{L}\\p{N}\\p{M}])+`, "gu");
const WORD_CHARACTER = new RegExp(`(?!${UNSPACED})[\\p{L}\\p{N}\\p{M}]`, "u");
const SURROUNDING_PUNCTUATION = /^["'`([{«„¿¡*]+|["'`)\]}(»,.;:!?。、*]+$/g;

export function wordsOf(folded: string): string[] {
  return folded.match(WORDS) ?? [];
}

export function parseQuery(words: string): Query {
  const terms = new Map<string, Term>();
  const typed = new Map<string, string>();
  const add = (text: string, kind: Term["kind"], weight: number): void => {
    if (terms.size >= MAX_TERMS || (terms.get(text)?.weight ?? 0) >= weight) return;
    terms.set(text, { text, stem: kind === "word" ? stemOf(text) : text, kind, weight });
  };
  const sequence: string[] = [];
  for (const token of words.split(/\s+/).filter(Boolean).slice(0, MAX_TERMS)) {
    const unescaped = token.slice(0, MAX_TOKEN_CHARS).replace(/\\(?=[_*[\]<>])/g, "");
    const bare = unescaped.replace(SURROUNDING_PUNCTUATION, "") || unescaped;
    const folded = fold(bare);
    const pieces = wordsOf(folded);
    const isIdentifier = pieces.join("") !== folded;
    typed.set(folded, bare);
    if (isIdentifier) add(folded, "identifier", pieces.length > 0 ? 1.5 : 0.5);
    for (const piece of pieces) {
      sequence.push(piece);
      const weight = isIdentifier ? 0.6 / pieces.length : 1;
      if (!IS_UNSPACED.test(piece)) {
        add(piece, "word", weight);
        continue;
      }
      // Without a dictionary, overlapping pairs of characters stand for the words.
      add(piece, "unspaced", 1);
      const characters = [...piece];
      for (let at = 2; at <= characters.length; at++) add(characters.slice(at - 2, at).join(""), "unspaced", 0.5);
    }
  }
  const pairs = sequence
    .slice(1, MAX_TERMS)
    .map((word, index) => new RegExp(`${sequence[index]}[^\\p{L}\\p{N}]{0,8}${word}`, "u"));
  return { terms: [...terms.values()], pairs, phrase: sequence.join(" "), typed };
}

function stemOf(word: string): string {
  const stem = word.replace(/(?:ing|ies|ed|e[nrs]?|[aiosy]|[аеиоуыя][хмв]?)$/, "");
  return stem.length >= 4 ? stem : word;
}

const WHOLE = 1;
const PART_OF_IDENTIFIER = 0.7;
const OTHER_FORM = 0.55;
const INSIDE_WORD = 0.25;

function isWordCharacter(character: string | undefined): boolean {
  if (character === undefined) return false;
  if (character > "\u007f") return WORD_CHARACTER.test(character);
  return (character >= "a" && character <= "z") || (character >= "0" && character <= "9");
}

/** How well the best occurrence of a term in some folded text matches: 1 for the term itself, 0 for none. */
export function matchQuality({ text, stem, kind }: Term, folded: string): number {
  let best = 0;
  for (let at = folded.indexOf(stem); at >= 0 && best < WHOLE; at = folded.indexOf(stem, at + 1)) {
    if (kind === "unspaced") return WHOLE;
    const end = at + text.length;
    const startsWord = !isWordCharacter(folded[at - 1]) || !isWordCharacter(text[0]);
    const endsWord = folded.startsWith(text, at) && (!isWordCharacter(folded[end]) || !isWordCharacter(text.at(-1)));
    if (startsWord && endsWord) {
      const joined = joins(folded[at - 1], folded[at - 2]) || joins(folded[end], folded[end + 1]);
      const joinedQuality = kind === "identifier" ? INSIDE_WORD : PART_OF_IDENTIFIER;
      best = Math.max(best, joined ? joinedQuality : WHOLE);
    } else if (text.length >= 3) {
      best = Math.max(best, startsWord && kind === "word" ? OTHER_FORM : INSIDE_WORD);
    }
  }
  return best;
}

function joins(joiner: string | undefined, beyond: string | undefined): boolean {
  return (joiner === "-" || joiner === "_") && isWordCharacter(beyond);
}
