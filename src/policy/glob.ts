/** Whether `text` fits `pattern`, in which `*` stands for at least `least` characters. It never backtracks. */
export function matchesGlob(pattern: string, text: string, least = 0): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const piece of middle) {
    const found = text.indexOf(piece, position + least);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.length - last.length >= position + least && text.endsWith(last);
}
