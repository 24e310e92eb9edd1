import type { Profile } from "../../config/profile.js";
import { oneLine } from "../../core/text.js";
import type { FetchData, FetchMode, FetchWarning } from "./types.js";

function nextStep(
  code: FetchWarning["code"],
  ruledOut: FetchMode[],
  { fetch: { browser } }: Profile,
): string | undefined {
  const browserHint = browser ? "" : " The operator can set web.fetch.browser to read such pages.";
  const otherwise = (rawHint: string): string => {
    if (browser && !ruledOut.includes("rendered")) return 'Try mode "rendered", or use another source.';
    return ruledOut.includes("raw") ? "Use another source." : `Try mode "raw"${rawHint}, or use another source.`;
  };
  const steps: Partial<Record<FetchWarning["code"], string>> = {
    little_content: ruledOut.includes("raw") ? undefined : 'Try mode "raw" to see the whole page.',
    needs_javascript: otherwise(", whose scripts may hold the data") + browserHint,
    bot_wall: "This is not the page's content. Use another source.",
    login_wall: "The content is behind it. Use another source, or tell the user.",
    consent_wall: `This is not the page's content. ${otherwise("")}`,
    truncated: "If you rely on it, say that your source is incomplete.",
  };
  return steps[code];
}

/** The warning's message, followed by what the model can do next in a mode that is not ruled out. */
export function explainWarning({ code, message }: FetchWarning, ruledOut: FetchMode[], profile: Profile): string {
  return [message, nextStep(code, ruledOut, profile)].filter(Boolean).join(" ");
}

/**
 * The lines about a page, for the model or a terminal. What the page chose is held to one short line each, and is
 * shortened further to fit `maxChars`. Warnings are never cut.
 */
export function describePage(
  { title, url, author, date, classification, warnings }: Omit<FetchData, "content" | "totalChars">,
  maxChars = Number.POSITIVE_INFINITY,
): string[] {
  const ours = warnings.map(({ message }) => `Warning: ${message}`);
  if (classification !== "PUBLIC") ours.unshift(`Classification: ${classification}`);
  let spare = maxChars - ours.join("\n").length;
  const line = (label: string, value: string | undefined, most: number): string[] => {
    const fitting = Math.floor(Math.min(most, spare - label.length - 1));
    if (!value || fitting < 10) return [];
    const written = label + oneLine(value, fitting);
    spare -= written.length + 1;
    return [written];
  };
  // The URL has the first claim on the room, since it is what gets cited.
  const source = line("URL: ", url, Math.min(2000, spare * 0.75));
  const titled = line("Title: ", title, 200);
  return [...titled, ...source, ...line("Author: ", author, 100), ...line("Date: ", date, 40), ...ours];
}
