const SUBSCRIPT_DIGITS = "₀₁₂₃₄₅₆₇₈₉";
/** Raised only for looks: ordinal endings, marks and bracketed references. */
const DECORATIVE = /^(?:st|nd|rd|th|er|re|ère|e|ème|nde?|º|ª|TM|SM|[^\p{L}\p{N}+−-]+|\[.*\]|\(.*\))$/u;

/**
 * A superscript or subscript in a form that cannot fuse with its base: 10^6, x^(n+1), H₂O, x_i.
 * `preceding` is the text that touches it, and `after` the character that does.
 */
export function scriptText(tag: string, text: string, preceding: string, after: string, isMarkdown: boolean): string {
  const before = preceding.slice(-1);
  const isNumber = /^\d+$/.test(text);
  if (tag === "sup") {
    // The cents of a price.
    if (/^[.,]?\d\d$/.test(text) && /[$€£]\d[\d,]*[.]?$/.test(preceding))
      return isNumber && before !== "." ? `.${text}` : text;
    if (isNumber && after === "⁄") return /\d/.test(before) ? ` ${text}` : text;
    // After a number or a variable it is an exponent or an index, and after a word a reference.
    if (/^\(.{1,8}\)$/.test(text) && /(?:^|[^\p{L}])\p{L}$|(?<![\d.,])\d{1,2}$/u.test(preceding)) return `^${text}`;
    if (DECORATIVE.test(text) && (/\d/.test(before) || !/^[a-z]/.test(text))) return text;
  } else if (isNumber) {
    if (/[/⁄]/.test(before) || (!isMarkdown && !/\d/.test(before + after))) return text;
    return text.replace(/\d/g, (digit) => SUBSCRIPT_DIGITS[Number(digit)] as string);
  }
  // Small print, not notation.
  if (text.length > 24 || (before === "" && text.includes(" "))) return ` ${text} `;
  const standsAlone = /^[+−-]?[\p{L}\p{N}]*$/u.test(text) && !/[\p{L}\p{N}]/u.test(after);
  return (tag === "sup" ? "^" : "_") + (standsAlone ? text : `(${text})`);
}
