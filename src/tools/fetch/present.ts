import type { Level } from "../../core/labels.js";
import type { Answer } from "../../gate/tool.js";
import { enclose } from "../boundary.js";
import { type Paged, partOf, passagesOf, startOf } from "./excerpt.js";
import { describePage, explainWarning } from "./header.js";
import type { FetchData, FetchWarning } from "./types.js";

/** Room for the line that says which part this is, and for the boundary's markers. */
const FRAME_CHARS = 220;
/** Below this, `max_chars` limits the content alone, since the header would leave it no room. */
const MIN_ANSWER_CHARS = 1000;
const MIN_CONTENT_CHARS = 200;

const FRAGMENT_NOT_FOUND: FetchWarning = {
  code: "fragment_not_found",
  message: "The URL's fragment names no section, so this starts at the top.",
};

const PAGE_CHANGED: FetchWarning = {
  code: "page_changed",
  message: "The page has changed since this session last read it, so earlier start values may not line up.",
};

interface Presentation extends Omit<Paged, "wording"> {
  readonly classification: Level;
  /** The session last saw another version of this page. */
  readonly hasChanged: boolean;
}

/** Pages and formats a document that is already redacted. The answer, header and all, fits the limit. */
export async function present(presentation: Presentation): Promise<Answer<FetchData>> {
  const { shown, classification, parameters } = presentation;
  const { profile } = presentation.gate;
  const { page, url } = shown;
  const { title, author, date, site, language } = page;
  const paged = { ...presentation, wording: { whole: "Whole document", end: "This is the end." } };
  const start = await startOf(paged);
  const warnings = [
    ...page.warnings.map((warning) => ({ ...warning, message: explainWarning(warning, [parameters.mode], profile) })),
    ...(presentation.hasChanged ? [{ ...PAGE_CHANGED }] : []),
    ...(start === undefined ? [{ ...FRAGMENT_NOT_FOUND }] : []),
  ];
  const about = { url, title, author, date, site, language, classification, warnings };

  const limit = Math.min(profile.fetch.maxChars, parameters.max_chars ?? Number.POSITIVE_INFINITY);
  const unframed = Math.max(limit, MIN_ANSWER_CHARS) - FRAME_CHARS;
  const header = describePage(about, unframed - MIN_CONTENT_CHARS).join("\n");
  const room = Math.min(limit, Math.max(unframed - header.length, MIN_CONTENT_CHARS));
  const excerpt = parameters.find
    ? await passagesOf(paged, parameters.find, room)
    : await partOf(paged, start ?? 0, room);
  return {
    data: { ...about, totalChars: page.content.length, ...excerpt.data },
    text: `${header}\n${excerpt.status}\n\n${enclose(excerpt.body)}`,
  };
}
