export function dropInvisible(text: string): string {
  return text.replace(/[\u{e0000}-\u{e007f}\u200b\u2060-\u2064\ufeff\u202a-\u202e]|[\u{e0100}-\u{e01ef}]/gu, "");
}
