import { destination } from "../extract/markdown/escape.js";
import { withoutFragment } from "../policy/urls.js";
import { routeOf } from "../render/route.js";
import { admitHop } from "./admit.js";
import type { FetchParameters } from "./arguments.js";
import type { Call } from "./call.js";
import type { FetchMode } from "./definitions.js";
import { download } from "./download.js";
import { httpError } from "./http-error.js";
import { digest, knownMark, readMark, versionMark } from "./marks.js";
import { present } from "./present.js";
import { release } from "./release.js";
import type { Answer, FetchData, FetchWarning } from "./results.js";
import { bytesOf, redactShown, type Shown, type Snapshot, textsOf } from "./snapshots.js";

const PAGE_CHANGED: FetchWarning = {
  code: "page_changed",
  message: "The page has changed since this session last read it, so earlier start values may not line up.",
};

async function markOf(call: Call, key: string): Promise<string | undefined> {
  return (await call.fromStore((store) => store.marks(call.sessionId, [key]))).get(key);
}

async function takeSnapshot(call: Call, url: URL, mode: FetchMode): Promise<Snapshot> {
  const { knownUrlsOnly } = call.gateway.settings.policy;
  const known = knownUrlsOnly ? (await markOf(call, knownMark(url))) !== undefined : undefined;
  const downloaded = await download(call, { url, known }, mode);
  // The copy also frees the HTML, which strings cut from it would keep alive.
  const page = structuredClone({ ...downloaded.page, links: knownUrlsOnly ? downloaded.page.links : [] });
  return { ...downloaded, page, classification: call.disclosure.level, version: digest(page.content) };
}

/** Nothing is sent, so there is no write-down; the domain lists, rules and hook still judge every hop. */
async function readmit(call: Call, snapshot: Snapshot, url: URL): Promise<void> {
  const from = snapshot.chain.findIndex((hop) => withoutFragment(hop) === withoutFragment(url));
  for (const hop of [...snapshot.chain.slice(Math.max(from, 0)), ...(snapshot.parts ?? [])])
    await admitHop(call, { url: hop, cached: true });
}

function asLinked(link: string): string {
  return destination(link).replaceAll("\\&", "&");
}

/** A shell's raw scripts may hold the page's data. */
function standsInForPage({ code }: FetchWarning, mode: unknown): boolean {
  return code.endsWith("_wall") || (code === "needs_javascript" && mode !== "raw");
}

function remember(call: Call, snapshot: Snapshot, names: string[], { url, title, classification }: FetchData): void {
  const { chain, page, version } = snapshot;
  for (const name of names) call.marks.set(name, version);
  const addresses = chain.map(({ href }) => href);
  // Markdown must encode some characters of a link, and the model knows only that spelling.
  if (call.gateway.settings.policy.knownUrlsOnly)
    call.meets(new Set([...addresses, ...page.links, ...page.links.map(asLinked)]));
  if (page.warnings.some((warning) => standsInForPage(warning, call.parameters.mode))) return;
  for (const address of [url, ...addresses]) call.marks.set(readMark(address), "");
  call.source = { url, title, time: new Date().toISOString(), classification };
}

export async function fetchPage(call: Call, parameters: FetchParameters): Promise<Answer<FetchData>> {
  const { settings, snapshots } = call.gateway;
  const { mode } = parameters;
  if (!settings.fetch.enabled)
    throw call.refusal("policy_blocked", "web.fetch.enabled", "the operator has turned fetching off");
  const url = new URL(parameters.url);
  const route = (of: URL): string => (mode === "rendered" ? routeOf(of, settings.policy) : "");
  const nameOf = (of: URL): string => versionMark(of, mode + route(of));

  // A plain fetch is always fresh. Only moving about in a document uses the snapshot, and only the one that the
  // session last saw: another replica may have shown it a newer one.
  const movesWithin = parameters.start !== undefined || parameters.find !== undefined || url.hash !== route(url);
  const lastSeen = movesWithin ? await markOf(call, nameOf(url)) : undefined;
  const held = lastSeen ? snapshots.get(call.sessionId, nameOf(url)) : undefined;
  const cached = held?.version === lastSeen ? held : undefined;
  if (cached) await readmit(call, cached, url);
  const snapshot = cached ?? (await takeSnapshot(call, url, mode));

  const { page, status, retryAfter } = snapshot;
  const finalUrl = snapshot.chain.at(-1) as URL;
  const { body: shown, classification } = await release<Shown>(call, {
    body: { page, url: withoutFragment(finalUrl) + route(finalUrl), retryAfter },
    classification: snapshot.classification,
    url: finalUrl,
    parts: snapshot.parts,
    status,
    texts: () => textsOf(snapshot),
    summary: (body) => ({ title: body.page.title, content: body.page.content }),
    redact: redactShown,
  });
  const hasBrowser = settings.fetch.browser !== undefined;
  if (status >= 300) throw httpError(status, shown, hasBrowser && mode !== "rendered");

  const names = [nameOf(url), nameOf(finalUrl)];
  if (!cached) snapshots.set(call.sessionId, names, snapshot, bytesOf(snapshot));
  const aimedAt = cached ? url : finalUrl;
  const fragment = aimedAt.hash.slice(1);
  const answer = await present({
    shown,
    classification,
    parameters,
    fragment: route(aimedAt) && !page.anchors.has(fragment) ? "" : fragment,
    warnings: lastSeen && lastSeen !== snapshot.version ? [PAGE_CHANGED] : [],
    maxChars: settings.fetch.maxChars,
    hasBrowser,
  });
  remember(call, snapshot, names, answer.data);
  return answer;
}
