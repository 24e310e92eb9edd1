const { charCodeAt } = String.prototype;

/**
 * `text.charCodeAt(index)`, for loops over a page's text. That comes in so many of the engine's kinds of string that
 * the method would be looked up anew for each character.
 */
export const codeAt = (text: string, index: number): number => charCodeAt.call(text, index);

/** `text.length`, likewise. The sum tells the engine that this is a string of some kind, and costs nothing. */
// biome-ignore lint/style/useTemplate: a template does not have that effect
export const lengthOf = (text: string): number => ("" + text).length;

/** Whether `trim` would take the character off. */
export const isSpace = (code: number): boolean =>
  code < 160 ? code === 32 || (code >= 9 && code <= 13) : code === 160 || (code >= 0x1680 && isWideSpace(code));

const isWideSpace = (code: number): boolean =>
  code <= 0x3000
    ? code === 0x1680 || code === 0x3000 || (code >= 0x2000 && code <= 0x205f && /\s/.test(String.fromCharCode(code)))
    : code === 0xfeff;

/** `text.trim().length`, without making a string. */
export function trimmedLength(text: string): number {
  let start = 0;
  let end = lengthOf(text);
  while (start < end && isSpace(codeAt(text, start))) start++;
  while (start < end && isSpace(codeAt(text, end - 1))) end--;
  return end - start;
}
