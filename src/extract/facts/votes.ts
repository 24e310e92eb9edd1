import { oneLine } from "../html/invisible.js";
import { attribute, type Node, TEXT } from "../html/tree.js";
import type { Block, Box } from "../select/block.js";
import type { Selection } from "../select/selection.js";
import type { RunningSum } from "../select/table.js";
import type { Frame } from "./frames.js";
import { linesOf, type Names, wrappersOf } from "./lines.js";

/** What readers made of a post: "score 12" or "3 likes". */
export interface Score {
  readonly text: string;
  readonly block: number;
}

const MAX_HEADER_SIZE = 160;
const MAX_WIDGET_SIZE = 40;
const NUMBER = /^\(?(?:score:? ?)?([-+−]?(?:\d+(?:[,.]\d{3})*|\d+(?:[,.]\d)?[kK]))(?: ?(\p{L}+))?\)?$/iu;
const VOTES = / (?:score|(?:up ?)?vot(?:es?|ers?|ing)|upvoter?s?|votecount|points) /;
const LIKES = / (?:likes?|kudos|thumbs ?up|zan|praise) /;
const VOTE_WORD = /^(?:points?|(?:up)?votes?|punkte?|stimmen?|votos?|puntos?|голос\p{L}*|票)$/iu;
const LIKE_WORD = /^(?:likes?|kudos|赞|讚)$/iu;
/** Numbers that are about the author, or that count something else. */
const OTHER_NUMBER =
  / (?:reputation|rep|karma|badges?|flair|\w*profile|user ?(?:info|details|stats|extras)|message user|author|poster|down ?(?:votes?)?|dislike|views?|poll|(?:answers?|repl(?:y|ies)|comments?) count) /;

/** Where a post shows several numbers that could be its score, it is given none. */
export function scoreOf(frame: Frame, selection: Selection, messages: RunningSum, names: Names): Score | undefined {
  const { blocks, survey } = selection;
  // On a review, a score would be taken for the stars that its author gave.
  const isReview = survey.claims.product > 0 && !survey.claims.isThread;
  const found: (Score & { value: number; rank: number })[] = [];
  for (let i = frame.first; i < frame.end; i++) {
    const block = blocks[i] as Block;
    if (block.digits === 0 || block.size > MAX_HEADER_SIZE || messages.between(i, i + 1) > 0) continue;
    for (const { node } of linesOf(block).flatMap(({ pieces }) => pieces)) {
      const [, number, word] = NUMBER.exec(oneLine(node.text)) ?? [];
      if (number === undefined) continue;
      const wrappers = wrappersOf(node, block, MAX_WIDGET_SIZE).slice(0, 4);
      const all = names.ofAll(wrappers);
      const unit = word ?? unitInLabel(wrappers, number);
      const isDeclared = / upvote count /.test(all);
      const isVotes = isDeclared || VOTE_WORD.test(unit) || (word === undefined && VOTES.test(all));
      const isLikes = LIKE_WORD.test(unit) || (word === undefined && LIKES.test(all));
      const about = names.ofAll(
        wrappersOf(node, block, block.size + MAX_WIDGET_SIZE).filter(isPartOf(block.box, messages)),
      );
      if ((!isVotes && !isLikes) || (!isDeclared && OTHER_NUMBER.test(about))) continue;
      const written = number.replace("−", "-").replace("+", "");
      if (!isVotes && written === "0") continue;
      const counted = `${written} ${isVotes ? "vote" : "like"}${written === "1" ? "" : "s"}`;
      const text = isVotes && !isReview ? `score ${written}` : counted;
      found.push({ text, block: i, value: Number(written), rank: isDeclared ? 2 : isVotes ? 1 : 0 });
    }
  }
  const rank = found.reduce((most, score) => Math.max(most, score.rank), 0);
  const best = found.filter((score) => score.rank === rank);
  const [low, middle, high] = best;
  // A page may hold the score for each way in which the visitor could vote, and show one.
  if (best.length === 3 && low && middle?.value === low.value + 1 && high?.value === low.value + 2) return middle;
  return best.every(({ text }) => text === low?.text) ? low : undefined;
}

/** Passes the elements that are smaller than the post, whose own classes may well name its author. */
function isPartOf(start: Box, messages: RunningSum): (element: Node) => boolean {
  const wholes = new Set<Node>();
  for (let box: Box | null = start, level = 0; box && level < 10; box = box.parent, level++)
    if (messages.within(box) > 0) wholes.add(box.node);
  return (element) => !wholes.has(element);
}

/** The word in a label such as "14 upvotes". */
function unitInLabel(wrappers: readonly Node[], number: string): string {
  for (const element of wrappers.slice(0, 2)) {
    const [first, unit] = (attribute(element, "aria-label") ?? attribute(element, "title") ?? "").split(/[ ,]/, 2);
    if (first === number && unit) return unit;
  }
  return "";
}

const ACCEPTED =
  / (?:accepted|(?:best|correct|chosen|solved|selected) ?(?:answer|reply|post)|(?:is|message|post|comment|reply) solution|solution (?:badge|label|mark)) /;
const ACCEPTED_LABEL =
  /^[✓✔✅ ]*(?:accepted(?: answer| solution)?|(?:best|correct) answer|marked as (?:the )?(?:answer|solution)|solution|(?:akzeptierte|beste) (?:antwort|lösung)|meilleure réponse|mejor respuesta|лучший ответ|最佳答案|已采纳|ベストアンサー)$/iu;

/** 2 if the post's frame says that it is the accepted answer, 1 if a mark beside its message does, else 0. */
export function acceptanceOf(frame: Frame, trimmings: readonly Node[], names: Names): number {
  for (let box: Box | null = frame.core; box && !frame.isShared && box.depth >= frame.box.depth; box = box.parent)
    if (ACCEPTED.test(names.of(box.node))) return 2;
  const isMark = (node: Node): boolean => {
    if (node.tag === "a" || node.parent?.tag === "a") return false;
    const label = node.tag === TEXT ? node.text : (attribute(node, "aria-label") ?? attribute(node, "title") ?? "");
    if (label.length < 100 && ACCEPTED_LABEL.test(label.trim()))
      return node.parent?.tag !== "p" || node.parent.className !== "";
    return /ccepted|olution|nswer/.test(node.className) && ACCEPTED.test(names.of(node));
  };
  return trimmings.some((node) => isMark(node) && !isHiddenByClass(node, frame.box.node)) ? 1 : 0;
}

/** Templates give every answer the mark, and hide it with a style sheet that we may not have. */
function isHiddenByClass(mark: Node, post: Node): boolean {
  for (let node: Node | null = mark, level = 0; node && node !== post && level < 4; node = node.parent, level++)
    if (/(?:^|[\s_-])(?:none|dno|hidden|hide|invisible|inactive|off)(?:\s|$)/.test(node.className)) return true;
  return false;
}
