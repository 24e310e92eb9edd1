import { locate, type Notice, type Path, writtenAt } from "../config/problems.js";
import type { Profile } from "../config/profile.js";
import type { Config } from "../config/schema.js";
import { highest, type Level } from "../core/labels.js";
import type { Caller } from "../policy/caller.js";
import { classifyUrl, entriesFor } from "../policy/classification.js";
import { hostOf } from "../policy/domains.js";
import { mostCleared, type Outbound, type Policy } from "../policy/policy.js";
import { valuesNamed } from "../policy/values.js";
import { isSetUp } from "../search/provider.js";
import { fetchTool } from "../tools/fetch/tool.js";
import { readArguments } from "../tools/guarded/arguments.js";
import { knownMark } from "../tools/marks.js";
import { searchTool } from "../tools/search/tool.js";
import { toolNamed } from "../tools/table.js";
import { accessByName, callerNameOf, SIGNED_ON, withGroupCeilings } from "./callers.js";
import { configuredTool, guardedSteps } from "./check-guarded.js";
import { profileOf } from "./config.js";
import { type DryStep, dryRun, providerSteps } from "./dry-run.js";
import { withRecords } from "./records.js";

interface Supposed {
  /** A call to this tool with `args`, or else a fetch of `url`, or else a search for `query`. */
  readonly tool?: string;
  /** An object or its JSON. */
  readonly args?: unknown;
  readonly url?: string;
  readonly query?: string;
  readonly session?: string;
  /** A caller's name. Left out, it is the one whose session this is. */
  readonly caller?: string;
  /** More groups for the caller, such as an identity provider would give. */
  readonly group?: readonly string[];
  /** The least taint to judge at. */
  readonly taint?: Level;
  /** Judge as if the session were exposed, even if it is not. */
  readonly exposed?: boolean;
}

/** Where in the config the entry stands that a check on this URL has met. */
function pathOfEntry(config: Config, policy: Policy, rule: string, url: URL): Path | undefined {
  const key = rule.split(".");
  if (rule === "web.domains.classifications") {
    const { classification } = classifyUrl(policy, url);
    const entry = entriesFor(policy.classifications, url).find((each) => each?.classification === classification);
    return entry && [...key, policy.classifications.indexOf(entry)];
  }
  const list = { "web.domains.denylist": policy.denylist, "web.domains.allowlist": policy.allowlist }[rule];
  const index = list?.findIndex((pattern) => pattern.matches(hostOf(url))) ?? -1;
  // The lists of files follow the config's own entries.
  const file = list === policy.denylist ? index - [writtenAt(config, key) ?? []].flat().length : -1;
  return file >= 0 ? ["web", "domains", "denylist_files", file] : index >= 0 ? [...key, index] : undefined;
}

/** The line of the pattern or key behind a fixed check, if the config has one. */
function lineOf(config: Config, policy: Policy, { rule, outcome }: DryStep, url: URL | undefined): number | undefined {
  const ofKey = outcome === "block" && /^(?:web|policy)\./.test(rule) ? rule.split(".") : undefined;
  const path = (url && pathOfEntry(config, policy, rule, url)) ?? ofKey;
  return path && locate(config, path)?.line;
}

function doubtsAboutCaller(name: string | undefined, { group }: Supposed, { callers }: Profile): Notice[] {
  if (name === undefined || callers.tokens.some((token) => token.name === name)) return [];
  if (!name.startsWith(SIGNED_ON))
    return [{ message: `web.server.tokens has no token named "${name}", so no token's level is counted.` }];
  return group ? [] : [{ message: `Only the identity provider knows the groups of ${name}. Name them with --group.` }];
}

/** All that is known of a call before its arguments are read, and the way to the session's marks. */
interface Setting {
  readonly config: Config;
  readonly profile: Profile;
  readonly standing: { readonly taint: Level; readonly exposed: boolean; readonly caller?: Caller };
  readonly session: { readonly id: string; recall(marks: string[]): Promise<ReadonlyMap<string, string>> };
}

type Use = { tool: string; args: unknown };
type Tried = { steps: DryStep[]; doubt?: string };

function useIn({ tool, args = {}, url, query }: Supposed): Use {
  if (tool !== undefined) return { tool, args };
  return url === undefined ? { tool: searchTool.name, args: { query } } : { tool: fetchTool.name, args: { url } };
}

async function tryWebTool({ tool, args }: Use, { config, profile, standing, session }: Setting): Promise<Tried> {
  const { policy } = profile;
  const parameters = (tool === searchTool.name ? searchTool : fetchTool).parse(args, profile);
  const url = "url" in parameters ? new URL(parameters.url) : undefined;
  const known = url && policy.knownUrlsOnly ? (await session.recall([knownMark(url)])).size > 0 : undefined;
  const { providers } = profile.search;
  const provider = mostCleared(providers.some(isSetUp) ? providers.filter(isSetUp) : providers);
  const to: Outbound =
    "query" in parameters
      ? { kind: "query", query: parameters.query, provider }
      : { kind: "url", url: url as URL, known };
  const steps = dryRun(policy, { tool, parameters, ...standing }, to).map((step) => ({
    ...step,
    line: step.line ?? lineOf(config, policy, step, url),
  }));
  const isBlocked = steps.some(({ outcome }) => outcome === "block");
  const route = to.kind === "query" && !isBlocked ? providerSteps(providers, standing.taint) : [];
  const readsMore = ["more_urls", "follow", "read"].some((name) => valuesNamed(parameters, name).length > 0);
  const doubt = "The further pages that this call would read are each judged as a fetch. Check them by their URLs.";
  return { steps: [...steps, ...route], ...(readsMore && { doubt }) };
}

async function tryServersTool({ tool, args }: Use, { profile, standing, session }: Setting): Promise<Tried> {
  const { name, labels, doubt } = configuredTool(tool, profile);
  const use = { tool: name, parameters: readArguments(args), ...standing };
  return { steps: await guardedSteps(profile.policy, use, labels, session), doubt };
}

/** What policy would decide for a call, step by step. Nothing is sent or recorded, and no server is started. */
export async function checkCall(
  config: Config,
  supposed: Supposed,
): Promise<{ steps: DryStep[]; taint: Level; exposed: boolean; isNewSession: boolean; warnings: Notice[] }> {
  const use = useIn(supposed);
  const isGateway = !toolNamed(use.tool);
  const profile = await profileOf(config, { isGateway });
  const { session: id } = supposed;
  const stored = id === undefined ? undefined : await withRecords(config, (records) => records.session(id));
  const recall = async (marks: string[]): Promise<ReadonlyMap<string, string>> =>
    stored ? withRecords(config, (records) => records.marks(stored.id, marks)) : new Map();
  const name = supposed.caller ?? callerNameOf(id);
  const own = stored && (await withRecords(config, (records) => records.caller(stored.id)));
  const { caller: named = own, level } = accessByName(name, profile);
  const caller =
    named && withGroupCeilings({ ...named, groups: [...named.groups, ...(supposed.group ?? [])] }, profile);
  const taint = [stored?.level ?? "PUBLIC", supposed.taint ?? "PUBLIC"].reduce(highest, level);
  const standing = { taint, exposed: supposed.exposed === true || stored?.exposure !== undefined };
  const setting = { config, profile, standing: { ...standing, caller }, session: { id: id ?? "", recall } };
  const { steps, doubt } = await (isGateway ? tryServersTool : tryWebTool)(use, setting);
  return {
    steps: steps.map((step) => ({ ...step, detail: profile.policy.secrets.scrub(step.detail) })),
    ...standing,
    isNewSession: id !== undefined && !stored,
    warnings: [
      ...profile.warnings,
      ...doubtsAboutCaller(name, supposed, profile),
      ...(doubt ? [{ message: doubt }] : []),
    ],
  };
}
