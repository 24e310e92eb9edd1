/**
 * The matches of a global pattern that cannot match an empty text. `matchAll` copies its pattern at each call, and the
 * engine often compiles the copy anew, which for a large pattern costs far more than the search.
 */
export function matchesOf(pattern: RegExp, text: string, maxCount = Number.POSITIVE_INFINITY): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  pattern.lastIndex = 0;
  while (matches.length < maxCount) {
    const match = pattern.exec(text);
    if (!match) break;
    matches.push(match);
  }
  pattern.lastIndex = 0;
  return matches;
}
