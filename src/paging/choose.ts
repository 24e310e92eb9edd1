// Which of a query's hits get a passage.
import type { Structure } from "../extract/structure.js";
import { type Occurrence, occurrencesOf } from "./phrases.js";
import { holds, matchQuality, parseQuery, type Query, type Word } from "./query.js";
import { type Hit, rank } from "./rank.js";
import type { Unit } from "./units.js";

const MAX_HITS = 8;
/** A hit that scores less than this share of the best is left out. */
const MIN_SCORE_SHARE = 0.45;

/**
 * `owed`: the best hit, and that of each quoted phrase and each identifier. `further`: the next best, for any room
 * that is left.
 */
export function chooseHits(structure: Structure, units: Unit[], query: Query): { owed: Hit[]; further: Hit[] } {
  const ranked = rank(structure, units, query);
  const exact = occurrencesOf(units, query.quoted).map((occurrences) => exactHits(occurrences, ranked));
  const hits = distinct([...exact.flat().sort(byScore), ...ranked]);
  const [best] = hits;
  if (!best) return { owed: [], further: [] };

  const named = namesIn(query, ranked, best.defines ? (units[best.index] as Unit).folded : "").map((word) =>
    ownHit(structure, units, word),
  );
  const owed = distinct([best, ...exact.map(([first]) => first), ...named].filter((hit) => hit !== undefined));
  const good = hits.slice(0, MAX_HITS).filter(({ score }) => score >= best.score * MIN_SCORE_SHARE);
  const further = distinct([...owed, ...good]).slice(owed.length, MAX_HITS);
  return { owed, further };
}

const byScore = (a: Hit, b: Hit): number => b.score - a.score;

function distinct(hits: Hit[]): Hit[] {
  const seen = new Set<number>();
  return hits.filter(({ index }) => !seen.has(index) && seen.add(index));
}

/** A place that has the very phrase outranks all that only have its words. */
function exactHits(occurrences: Occurrence[], ranked: Hit[]): Hit[] {
  const byIndex = new Map(ranked.map((hit) => [hit.index, hit]));
  const bonus = ranked[0]?.score ?? 1;
  return occurrences
    .map(({ first, last }) => {
      const hit = byIndex.get(first);
      return { index: first, last, score: bonus + (hit?.score ?? 0), defines: hit?.defines ?? false };
    })
    .sort(byScore);
}

/** Plain words such as `map filter reduce` are names too, if the document defines each, and not all in one place. */
function namesIn({ words }: Query, ranked: Hit[], bestDefinition: string): Word[] {
  if (words.length < 2) return [];
  const loose = words.filter(({ isQuoted }) => !isQuoted);
  const defined = new Set(ranked.filter(({ defines }) => defines).map(({ term }) => term?.text));
  const isList = loose.every(({ isName, own }) => isName || own.some(({ text }) => defined.has(text)));
  const isOneName = loose.every((word) => holds(bestDefinition, word));
  return isList && !isOneName ? loose : loose.filter(({ isName }) => isName);
}

/** The hit that the word would get if it were the whole query. Beside a rarer word, a frequent one scores little. */
function ownHit(structure: Structure, units: Unit[], word: Word): Hit | undefined {
  const query = parseQuery(word.typed);
  const hits = rank(structure, units, query);
  const textOf = ({ index }: Hit): string => units[index]?.folded ?? "";
  const hit =
    hits.find((each) => holds(textOf(each), word)) ??
    hits.find((each) => word.own.some((term) => matchQuality(term, textOf(each)) > 0));
  return hit && { ...hit, query };
}
