/** Edits from `a` to `b`, where swapping two neighbours counts as one. */
function editDistance(a: string, b: string): number {
  let [beforeLast, last] = [[] as number[], Array.from({ length: b.length + 1 }, (_, index) => index)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? beforeLast[j - 2] : undefined;
      const replaced = (last[j - 1] as number) + Number(a[i - 1] !== b[j - 1]);
      row.push(Math.min(replaced, (last[j] as number) + 1, (row[j - 1] as number) + 1, (swapped ?? replaced) + 1));
    }
    [beforeLast, last] = [last, row];
  }
  return last[b.length] as number;
}

/** The known word most like `word`, if one lies within `maxEdits`. */
export function nearest(
  word: string,
  known: readonly string[],
  maxEdits = Number.POSITIVE_INFINITY,
): string | undefined {
  const typed = word.slice(0, 100).toLowerCase();
  const [best] = known
    .map((candidate) => ({ candidate, edits: editDistance(typed, candidate.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= maxEdits ? best.candidate : undefined;
}
