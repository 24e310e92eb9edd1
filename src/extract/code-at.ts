const { charCodeAt } = String.prototype;

/**
 * `text.charCodeAt(index)`, for loops over a page's text. That comes in so many of the engine's kinds of string that
 * the method would be looked up anew for each character.
 */
export const codeAt = (text: string, index: number): number => charCodeAt.call(text, index);
