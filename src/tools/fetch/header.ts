import type { Profile } from "../../config/profile.js";
import { oneLine } from "../../core/text.js";
import type { FetchData, FetchMode, FetchWarning } from "./types.js";

const MAX_URL_LINE_CHARS = 2000;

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
  const wider = ruledOut.includes("full") ? "" : 'mode "full" to see the whole page, or ';
  const steps: Partial<Record<FetchWarning["code"], string>> = {
    little_content: ruledOut.includes("raw") ? undefined : `Try ${wider}mode "raw" to see its HTML.`,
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

/** What to call all of an answer's text, and what to say after its last part, so that neither claims too much. */
export function wordingFor(
  { nextPage, leftOut, warnings }: Pick<FetchData, "nextPage" | "leftOut" | "warnings">,
  mode: FetchMode,
): { whole: string; end: string } {
  const has = (code: FetchWarning["code"]): boolean => warnings.some((warning) => warning.code === code);
  const isList = mode === "links";
  if (nextPage || has("next_page_withheld")) {
    const whole = isList ? "Links of one page of several" : "One page of several";
    return { whole, end: "This page stops here, and the document goes on at the next page." };
  }
  if (has("truncated")) return { whole: "All that could be read", end: "No more could be read." };
  if (isList) return { whole: "All links", end: "This is the end." };
  if (leftOut) return { whole: "Main content", end: "This is the end of the main content." };
  return { whole: "Whole document", end: "This is the end." };
}

function describeLeftOut({ leftOut }: Pick<FetchData, "leftOut">): string[] {
  const sizes = leftOut?.map(({ kind, chars }) => `${kind === "text" ? "other text" : kind} (${chars} characters)`);
  return sizes ? [`Left out: ${sizes.join(", ")}. Use mode "full" to read it.`] : [];
}

/** A shortened address would lead somewhere else, so it is given whole or not at all. */
function describeNextPage(nextPage: string | undefined, spare: number): string[] {
  if (!nextPage) return [];
  const line = `Next page: ${nextPage} (fetch it to read on)`;
  const fits = line.length <= Math.min(MAX_URL_LINE_CHARS, spare / 2);
  return [fits ? line : 'Next page: its address is too long to show here. Look in mode "links".'];
}

/**
 * The lines about a page, for the model or a terminal. What the page chose is held to one short line each, and is
 * shortened further to fit `maxChars`. Warnings and omissions are never cut.
 */
export function describePage(
  page: Omit<FetchData, "content" | "totalChars">,
  maxChars = Number.POSITIVE_INFINITY,
): string[] {
  const { title, url, author, date, classification, warnings, image } = page;
  const ours = [...warnings.map(({ message }) => `Warning: ${message}`), ...describeLeftOut(page)];
  if (image) ours.unshift(`Image: ${image.mediaType}, ${Buffer.byteLength(image.base64, "base64")} bytes`);
  if (classification !== "PUBLIC") ours.unshift(`Classification: ${classification}`);
  ours.push(...describeNextPage(page.nextPage, maxChars - ours.join("\n").length));
  let spare = maxChars - ours.join("\n").length;
  const line = (label: string, value: string | undefined, most: number): string[] => {
    const fitting = Math.floor(Math.min(most, spare - label.length - 1));
    if (!value || fitting < 10) return [];
    const written = label + oneLine(value, fitting);
    spare -= written.length + 1;
    return [written];
  };
  // The URL has the first claim on the room, since it is what gets cited.
  const source = line("URL: ", url, Math.min(MAX_URL_LINE_CHARS, spare * 0.75));
  const titled = line("Title: ", title, 200);
  return [...titled, ...source, ...line("Author: ", author, 100), ...line("Date: ", date, 40), ...ours];
}
