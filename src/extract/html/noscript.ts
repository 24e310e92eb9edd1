import { oneLine } from "./invisible.js";
import { findAll, type Node, removeAll, setChildren, textLength, textOf } from "./tree.js";

const SCRIPTS = /java\s?script|\bJS\b|browser/i;
const REQUEST = /abl(?:e|ing)|a[ck]tiv|abilit|turn|requir|support|need|without|upgrade|benötig/i;
/** Generators of manuals put this on every page, and the page is whole without scripts. */
const BARE_STATEMENT = /^javascript is (?:disabled|turned off|not enabled)(?: (?:on|in) (?:your|this) browser)?\.?$/i;
const MAX_NOTICE_LENGTH = 400;
/** Less than this beside a notice is its title or its apology. */
const MIN_CONTENT_LENGTH = 120;

function isNotice(element: Node): boolean {
  const text = oneLine(textOf(element));
  return text.length < MAX_NOTICE_LENGTH && SCRIPTS.test(text) && (text.length < 100 || REQUEST.test(text));
}

/** Takes a notice about scripts out of a `noscript` element, and tells whether it asked for them. */
export function removeScriptNotice(fallback: Node): boolean {
  if (!isNotice(fallback)) return false;
  const asks = !BARE_STATEMENT.test(oneLine(textOf(fallback)));
  const paragraphs = findAll(fallback, (node) => node.block && !node.children.some((child) => child.block));
  const others = paragraphs.filter((paragraph) => !isNotice(paragraph));
  if (others.reduce((sum, paragraph) => sum + textLength(paragraph), 0) < MIN_CONTENT_LENGTH) setChildren(fallback, []);
  else removeAll(paragraphs.filter(isNotice));
  return asks;
}
