import type { FetchSettings, SearchSettings } from "../config/settings.js";
import { ToolError } from "../errors.js";
import type { ToolName } from "../policy/rules.js";
import type { SearchRequest } from "../search/provider.js";
import { oneLine } from "../text.js";
import { type FetchMode, FRESHNESS, fetchModes, MAX_RESULTS, PARAMETERS } from "./definitions.js";
import { MAX_ENTRIES, MAX_TEXT_CHARS } from "./record.js";

const MAX_URL_CHARS = 16_384;
const MAX_WORDS_CHARS = 2_000;
/** The audit log keeps this much of the arguments, and a call must not act on what lies beyond. */
const AUDITED = { jsonChars: MAX_TEXT_CHARS, entries: MAX_ENTRIES };

/** `null` counts as left out, as strict tool schemas send it. */
export interface SearchArguments {
  query: string;
  /** Default 5, or `web.search.max_results`; clamped to 1–20. */
  max_results?: number | null;
  freshness?: SearchRequest["freshness"] | null;
}

export interface FetchArguments {
  url: string;
  mode?: FetchMode | null;
  /** An offset into the content, such as an earlier answer's `nextStart`. */
  start?: number | null;
  max_chars?: number | null;
  find?: string | null;
}

export type SearchParameters = { query: string; max_results: number; freshness?: SearchRequest["freshness"] };
export type FetchParameters = { url: string; mode: FetchMode; start?: number; max_chars?: number; find?: string };

type Given = Record<string, unknown>;

function invalid(message: string): ToolError {
  return new ToolError("invalid_arguments", message);
}

/** Model APIs hand arguments over as an object or as its JSON. */
function givenFor(tool: ToolName, written: unknown): Given {
  let value = written ?? {};
  if (typeof value === "string" && value.length > AUDITED.jsonChars)
    throw invalid(`The arguments are too long: their JSON may have ${AUDITED.jsonChars} characters.`);
  try {
    if (typeof value === "string") value = JSON.parse(value);
  } catch {
    throw invalid(`The arguments are not valid JSON. Send an object with ${PARAMETERS[tool][0]}.`);
  }
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw invalid(`The arguments must be an object with ${PARAMETERS[tool][0]}.`);
  }
  if (Object.keys(value).length > AUDITED.entries)
    throw invalid(`There are too many arguments. ${tool} takes ${PARAMETERS[tool].join(", ")}.`);
  const entries = Object.entries(value).filter(
    ([, item]) => (typeof item === "string" ? item.trim() : (item ?? "")) !== "",
  );
  const unknown = entries.find(([name]) => !PARAMETERS[tool].includes(name));
  if (unknown)
    throw invalid(`${tool} has no parameter ${JSON.stringify(unknown[0])}. It takes ${PARAMETERS[tool].join(", ")}.`);
  return Object.fromEntries(entries);
}

function readText(given: Given, name: string, maxChars: number): string | undefined {
  const value = given[name];
  if (value === undefined) return undefined;
  if (typeof value !== "string") throw invalid(`${name} must be a string.`);
  if (value.length > maxChars) throw invalid(`${name} is too long: it may have ${maxChars} characters.`);
  return value.trim();
}

function readInteger(given: Given, name: string, least = Number.NEGATIVE_INFINITY): number | undefined {
  const value = given[name];
  if (value === undefined) return undefined;
  const number = typeof value === "string" || typeof value === "number" ? Math.trunc(Number(value)) : Number.NaN;
  if (Number.isNaN(number) || number < least)
    throw invalid(`${name} must be a whole number${least >= 0 ? `, ${least} or more` : ""}.`);
  return number;
}

function readChoice<Word extends string>(given: Given, name: string, words: readonly Word[]): Word | undefined {
  const value = readText(given, name, 100)?.toLowerCase();
  const word = words.find((candidate) => candidate === value);
  if (value === undefined || word) return word;
  const why = value === "rendered" ? " No browser is configured (the operator can set web.fetch.browser)." : "";
  throw invalid(`${name} must be one of ${words.join(", ")}.${why}`);
}

/** Why a URL is never fetched, whether the model or a redirect chose it. */
export function faultOf(url: URL): string | undefined {
  if (url.protocol !== "http:" && url.protocol !== "https:") return "is not http or https";
  if (url.username || url.password) return "holds a user name or password";
  return url.href.length > MAX_URL_CHARS ? "is too long" : undefined;
}

/** Takes a URL as people and models type it: in brackets or quotes, with stray spaces, or with no scheme. */
export function parseUrl(typed: string): URL {
  const bare = typed
    .trim()
    .replace(/^[<"'`](.*)[>"'`]$/s, "$1")
    .trim()
    .replace(/^(https?)\s*:\s*\/\/\s*/i, "$1://");
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(bare);
  const address = hasScheme ? bare : `https://${bare.replace(/^\/\//, "")}`;
  // Not URL.canParse: once Node 20 has optimised it, it refuses hosts such as bücher.example.
  const url = URL.parse(address);
  if (!url || /^(?:[.~]|\/(?!\/))/.test(bare)) {
    throw invalid("url is not a web address. Give one like https://example.org/page, or use web_search to find it.");
  }
  const fault = faultOf(url);
  if (fault) throw invalid(`The URL ${fault}, so it is not fetched. Give one like https://example.org/page.`);
  return url;
}

export function readSearchArguments(written: unknown, settings: SearchSettings): SearchParameters {
  const given = givenFor("web_search", written);
  const query = oneLine(readText(given, "query", MAX_WORDS_CHARS) ?? "").toWellFormed();
  if (!query) throw invalid("query is required: the words to search for.");
  const wanted = readInteger(given, "max_results") ?? settings.maxResults;
  return {
    query,
    max_results: Math.min(Math.max(wanted, 1), MAX_RESULTS),
    freshness: readChoice(given, "freshness", FRESHNESS),
  };
}

export function readFetchArguments(written: unknown, settings: FetchSettings): FetchParameters {
  const given = givenFor("web_fetch", written);
  const url = readText(given, "url", MAX_URL_CHARS);
  if (!url) throw invalid("url is required: the address of the page to read.");
  return {
    url: parseUrl(url).href,
    mode: readChoice(given, "mode", fetchModes(settings.browser !== undefined)) ?? settings.defaultMode,
    start: readInteger(given, "start", 0),
    max_chars: readInteger(given, "max_chars", 1),
    find: readText(given, "find", MAX_WORDS_CHARS),
  };
}
