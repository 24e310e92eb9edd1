// What the benchmarks of `find` share.

/** Letters and digits only, so that Markdown's marks and link addresses do not hide a snippet. */
export const lettersOf = (text) =>
  text
    .replace(/\]\([^\s)]*\)/g, "")
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

export const percent = (share) => `${(100 * share).toFixed(1)}%`;
