// All that `find` says of a document: the passages, and what became of each word and phrase of the query.
import { linkTargets } from "../extract/markdown/strip.js";
import { structureOf, type TextDocument } from "../extract/structure.js";
import { printPassages } from "./cuts.js";
import { findPassages } from "./find.js";
import { endOf, type Passage } from "./passage.js";
import { occurrencesOf, runningTextOf } from "./phrases.js";
import { holds, matchQuality, parseQuery, type Word } from "./query.js";
import { type Unit, unitsOf } from "./units.js";

/** Words and phrases are as the query spelled them. */
export interface Findings {
  passages: Passage[];
  /** The passages with their labels and the marks of what was cut. */
  printed: string;
  phrases: { text: string; occurs: boolean }[];
  /** Words that matched nothing. */
  absent: string[];
  /** Words that stand only inside longer ones, or in pieces. */
  partial: string[];
  /** Identifiers that are in the document, but in none of the passages. */
  unshown: string[];
  /** How many places outside the passages have all the words that matched. */
  others: number;
  /** Some word matched, even if there was no room for a passage. */
  hasMatch: boolean;
  /** The query had more words than are used. */
  isShortened: boolean;
}

/** Words that prose joins, as in "well-known", "and/or" and "user's". */
const COMPOUND = /^\p{L}+(?:[-'/]\p{L}+)+$/u;

export function search(doc: TextDocument, words: string, maxChars: number): Findings {
  const units = unitsOf(doc);
  const query = parseQuery(words);
  const passages = findPassages(doc, words, maxChars);
  const { text } = runningTextOf(units);
  // A dash or a question mark that stands alone in a sentence is no word to report on.
  const reported = query.words.filter(({ typed }) => query.words.length === 1 || !/^\p{P}$/u.test(typed));
  const matches = new Map(reported.map((word) => [word, matchOf(word, text, doc)]));
  const wordsWith = (match: Match): Word[] => reported.filter((word) => matches.get(word) === match);
  const matched = wordsWith("whole");

  const isShown = ({ start, end }: Unit): boolean =>
    passages.some((shown) => shown.start < end && endOf(shown) > start);
  const shown = units.filter(isShown);
  const unshown = matched.filter((word) => word.isName && !shown.some(({ folded }) => holds(folded, word)));
  const matching = units.filter(({ folded }) => matched.length > 0 && matched.every((word) => holds(folded, word)));
  const typed = (some: Word[]): string[] => some.map((word) => word.typed);
  return {
    passages,
    printed: printPassages(structureOf(doc), passages),
    phrases: occurrencesOf(units, query.quoted).map(({ length }, index) => ({
      text: query.quoted[index] as string,
      occurs: length > 0,
    })),
    absent: typed(wordsWith("none")),
    partial: typed(wordsWith("part")),
    unshown: typed(unshown),
    others: matching.filter((unit) => !isShown(unit)).length,
    hasMatch: wordsWith("none").length < reported.length,
    isShortened: query.isShortened,
  };
}

type Match = "whole" | "part" | "none";

function matchOf(word: Word, text: string, doc: TextDocument): Match {
  if (holds(text, word)) return "whole";
  const { own, pieces } = word;
  if (own.some((term) => matchQuality(term, text) > 0)) return "part";
  const [term] = own;
  if (term?.kind !== "identifier") return pieces.some((piece) => matchQuality(piece, text) > 0) ? "part" : "none";
  if (linkTargets(doc.content).toLowerCase().includes(term.text)) return "whole";
  const isLoose = COMPOUND.test(term.text) && pieces.every((piece) => piece.text === "s" || matchQuality(piece, text));
  return isLoose ? "part" : "none";
}
