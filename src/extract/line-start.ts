/** Keeps a line of plain text from being read as a Markdown heading, underline or code fence. */
export function escapeLineStart(line: string): string {
  return /^[ >]*(?:(?:[-*+]|\d+[.)]) +)?(?:```|~~~)|^(?:#{1,6} |=+$|--+$)/.test(line)
    ? line.replace(/```|~~~|^[#=-]/, "\\$&")
    : line;
}
