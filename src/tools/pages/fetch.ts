// `web_fetch` with `more_urls` or `follow`.
import { ToolError } from "../../core/errors.js";
import { higherLabel, type Labelled } from "../../core/labels.js";
import { oneLine } from "../../core/text.js";
import type { Gate } from "../../gate/gate.js";
import type { Answer } from "../../gate/tool.js";
import { limitsOf } from "../fetch/present.js";
import type { FetchData, FetchParameters, FetchResources } from "../fetch/types.js";
import { visitAndFollow } from "./follow.js";
import { failureOf, presentPages } from "./present.js";
import { type PageMissed, type Visit, Visitor } from "./visit.js";

const MAX_LINE_CHARS = 230;
/** Room for the first line, and for the code that is put before it. */
const HEADING_CHARS = 80;

/** With no page read, the call fails as its first page did. */
function failureOfAll(missed: readonly Labelled<PageMissed>[], { profile }: Gate, maxChars?: number): ToolError {
  const { error } = missed[0] as PageMissed;
  if (missed.length === 1) return error;
  const share = Math.floor((limitsOf(profile, maxChars).answer - HEADING_CHARS) / missed.length) - 1;
  const lineChars = Math.min(MAX_LINE_CHARS, share);
  const lines = missed.map(({ error }, index) =>
    oneLine(`${index + 1}. (${error.code}) ${failureOf(error, profile.policy.secrets).message}`, lineChars),
  );
  const label = missed.map((each) => each.label).reduce(higherLabel);
  const { code, retryable, rule } = error;
  return new ToolError(code, ["None of the pages was read.", ...lines].join("\n"), { retryable, rule, label });
}

function openingOf(visits: readonly Visit[], { follow, mode }: FetchParameters): string {
  const read = `Read ${visits.filter(({ error }) => !error).length} of ${visits.length} ${visits.length === 1 ? "page" : "pages"}.`;
  if (!follow) return read;
  if (visits.some(({ wanted }) => wanted.chosen)) return `${read} The site may have others that answer.`;
  const hint = mode === "raw" ? ' Mode "raw" sees only addresses that are spelled out in full.' : "";
  return `${read} No link to the same site was followed.${hint}`;
}

export async function fetchPages(
  parameters: FetchParameters,
  gate: Gate,
  resources: FetchResources,
): Promise<Labelled<Answer<FetchData>>> {
  const { url, start, more_urls: others = [], find = "", follow } = parameters;
  const named = [
    { url, start },
    ...[...new Set(others)].filter((other) => other !== url).map((other) => ({ url: other })),
  ];
  const visitor = new Visitor(parameters, gate, resources);
  const visits = follow
    ? await visitAndFollow(named, { find, follow, taint: gate.taint }, visitor)
    : await Promise.all(named.map((wanted) => visitor.visit(wanted)));
  if (visits.every((visit) => visit.error !== undefined)) throw failureOfAll(visits, gate, parameters.max_chars);

  // A link's text is page text, which may not stand outside a boundary, so it does not serve as a title.
  const rows = visits.map((visit) => ({ url: visit.wanted.url, title: "", visit }));
  const { data, ...answer } = await presentPages({
    ...parameters,
    opening: openingOf(visits, parameters),
    rows,
    gate,
    pool: resources.pool,
  });
  const whole = { ...(data.first as FetchData), classification: answer.label.level, pages: data.pages };
  return { ...answer, data: whole, pageText: answer.text };
}
