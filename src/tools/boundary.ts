import { randomBytes } from "node:crypto";

/** Wraps a page's text in markers that the page cannot forge or close, since it cannot know their random part. */
export function enclose(untrusted: string): string {
  const name = `untrusted-page-${randomBytes(8).toString("hex")}`;
  return `<${name}>\n${untrusted}${untrusted.endsWith("\n") ? "" : "\n"}</${name}>`;
}
