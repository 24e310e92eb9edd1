import { LRUCache } from "lru-cache";
import { VERSION } from "../core/version.js";
import type { ProxySettings } from "../net/proxy.js";
import { compilePlace } from "../policy/classification.js";
import { compileDomainPattern } from "../policy/domains.js";
import type { Policy } from "../policy/policy.js";
import type { Rule } from "../policy/rules.js";
import { Secrets } from "../policy/secrets.js";
import { KEY_VARIABLES, type ProviderSettings } from "../search/provider.js";
import { auditSettings } from "./audit.js";
import { approverSettings, callerSettings } from "./callers.js";
import type { ToolShape } from "./conditions.js";
import { Credentials } from "./credentials.js";
import { type DenylistFile, readDenylistFiles } from "./denylist-files.js";
import { policyHashOf } from "./policy-hash.js";
import { configError, entriesLeftBlank, writtenAt } from "./problems.js";
import { chooseProxy } from "./proxy.js";
import type { Config } from "./schema.js";
import type { FileStamps } from "./stamps.js";
import { type ValidConfig, validate } from "./validate.js";
import { warningsFor } from "./warnings/collect.js";
import type { ParameterValues } from "./warnings/samples.js";

/**
 * The policy and limits by which a call is judged: a config with its defaults filled in, its patterns compiled and its
 * secrets resolved. It never changes. Its type is inferred, so that a new key is written in the schema and here alone.
 */
export type Profile = Frozen<Awaited<ReturnType<typeof resolveProfile>>>;
type Frozen<Sections> = { readonly [Name in keyof Sections]: Readonly<Sections[Name]> };
type Web = NonNullable<Config["web"]>;

const MAX_COMPILED_TOOLS = 2_000;
export const DEFAULT_MAX_RESULTS = 5;
export const DEFAULT_MODE = "readability";

type WrittenProvider = Pick<
  NonNullable<Web["search"]>,
  "provider" | "api_key" | "endpoint" | "rate_limit" | "clearance"
>;

/** `place` is the entry's in `fallback`. Nothing is inherited, least of all a key or a clearance. */
async function providerSettings(
  written: WrittenProvider,
  credentials: Credentials,
  place?: number,
): Promise<ProviderSettings> {
  const path = place === undefined ? ["web", "search"] : ["web", "search", "fallback", place];
  const { provider = "brave", endpoint, clearance = "PUBLIC" } = written;
  const variable = KEY_VARIABLES[provider];
  const key = variable && (written.api_key ?? credentials.variable(variable));
  return {
    provider,
    section: place === undefined ? "web.search" : `web.search.fallback[${place}]`,
    apiKey: key && (await credentials.key([...path, "api_key"], key)),
    endpoint: endpoint && (await credentials.url([...path, "endpoint"], endpoint)),
    perSecond: written.rate_limit,
    clearance,
  };
}

async function searchSettings({ search = {} }: Web, credentials: Credentials) {
  const providers = [await providerSettings(search, credentials)];
  for (const [place, entry] of (search.fallback ?? []).entries())
    providers.push(await providerSettings(entry, credentials, place));
  return {
    /** In the order in which they are tried. */
    providers,
    maxResults: search.max_results ?? DEFAULT_MAX_RESULTS,
    safeSearch: search.safe_search ?? "moderate",
    country: search.country,
    language: search.language,
  };
}

async function domainHeaders({ domains }: Web, credentials: Credentials, written: unknown) {
  const all = [];
  for (const [index, entry] of (domains?.headers ?? []).entries()) {
    const headers: Record<string, string> = {};
    for (const [name, value] of Object.entries(entry.headers)) {
      headers[name.toLowerCase()] = await credentials.header(
        ["web", "domains", "headers", index, "headers", name],
        name,
        value,
      );
    }
    // Taking the last group away must not give the credential to everyone.
    const ifNoneListed = entriesLeftBlank(written, ["web", "domains", "headers"], "groups").includes(index)
      ? []
      : undefined;
    const { pattern, allow_http: allowHttp = false, groups = ifNoneListed } = entry;
    all.push({ pattern: compileDomainPattern(pattern), headers, allowHttp, groups });
  }
  return all;
}

async function fetchSettings(web: Web, credentials: Credentials, proxy: ProxySettings, config: unknown) {
  const written = web.fetch ?? {};
  const { browser } = written;
  return {
    defaultMode: written.default_mode ?? DEFAULT_MODE,
    timeoutMs: written.timeout ?? 30_000,
    maxChars: written.max_content_length ?? 20_000,
    maxBytes: written.max_bytes ?? 20 * 1024 * 1024,
    perSecond: written.rate_limit,
    respectRobots: written.respect_robots ?? false,
    userAgent: written.user_agent ?? `triggerfish-web/${VERSION} (reads pages for an AI agent)`,
    proxy,
    dnsServers: written.dns_servers ?? [],
    /** A path, a program's name or "auto". */
    browser: browser && /[/\\]/.test(browser) ? credentials.filePath(["web", "fetch", "browser"], browser) : browser,
    domainHeaders: await domainHeaders(web, credentials, config),
  };
}

/** For a call that no rule decides. Triggerfish's `tool_approval` comes last, where it can waive no BLOCK. */
function lastRules({ policy, tool_approval: asked = [] }: Config, tools: readonly ToolShape[]): Rule[] {
  const action = policy?.default_action ?? "ALLOW";
  const last = {
    hook: "PRE_TOOL_CALL",
    conditions: [],
    redactions: [],
    isReported: policy?.mode === "report",
  } as const;
  if (action !== "ALLOW") {
    const reason = "no rule allows this call";
    return [{ ...last, name: "policy.default_action", action: action === "DENY" ? "BLOCK" : action, reason }];
  }
  if (!tools.some(({ name }) => asked.includes(name))) return [];
  return [
    {
      ...last,
      name: "tool_approval",
      action: "REQUIRE_APPROVAL",
      conditions: [{ holds: ({ tool }) => asked.includes(tool) }],
    },
  ];
}

/** Compiled when a tool is first called, and kept, so that a rule is one and the same for all its calls. */
function guardedRulesOf(config: Config, written: unknown, webTools: readonly ToolShape[]): Policy["rulesFor"] {
  const compiled = new LRUCache<string, Promise<Rule[]>>({ max: MAX_COMPILED_TOOLS });
  const compile = async (name: string): Promise<Rule[]> => {
    const hasAny = config.policy?.rules || writtenAt(written, ["tools", "floors"]);
    const own = hasAny
      ? (await import("./guarded-rules.js")).compileGuardedRules({ name, config, written, webTools })
      : [];
    return [...own, ...lastRules(config, [{ name, parameters: [] }])];
  };
  return (name) => {
    const rules = compiled.get(name) ?? compile(name);
    compiled.set(name, rules);
    return rules;
  };
}

function policyOf(
  { config, rules }: ValidConfig,
  written: unknown,
  tools: readonly ToolShape[],
  secrets: Secrets,
  lists: readonly DenylistFile[],
): Policy {
  const { web, policy } = config;
  return {
    fetchEnabled: web?.fetch?.enabled ?? true,
    allowlist: (web?.domains?.allowlist ?? []).map(compileDomainPattern),
    denylist: [...(web?.domains?.denylist ?? []).map(compileDomainPattern), ...lists.map(({ hosts }) => hosts)],
    classifications: (web?.domains?.classifications ?? []).map(
      ({ pattern, classification, clearance, trusted = false }) => ({
        ...compilePlace(pattern),
        classification,
        clearance: clearance ?? classification,
        trusted,
      }),
    ),
    searchClearance: web?.search?.clearance ?? "PUBLIC",
    knownUrlsOnly: web?.fetch?.known_urls_only ?? false,
    images: web?.fetch?.images,
    secrets,
    rules: [...rules, ...lastRules(config, tools)],
    rulesFor: guardedRulesOf(config, written, tools),
    reportOnly: policy?.mode === "report",
    hash: policyHashOf(
      config,
      written,
      lists.map(({ hash }) => hash),
    ),
  };
}

/** An absolute path or a postgres:// URL. */
async function storeLocation({ store }: Web, credentials: Credentials, written: unknown): Promise<string | undefined> {
  const path = ["web", "store"];
  const location = store && (await credentials.url(path, store));
  if (!location || /^postgres(?:ql)?:\/\//i.test(location)) return location;
  if (!/^\w+:\/\//.test(location)) return credentials.filePath(path, location);
  throw configError(written, [{ path, message: "must be the path of a SQLite file, or a postgres:// URL" }]);
}

/** Only where the store lies, so that reading the audit log needs none of the other secrets. */
export async function resolveStore(written: unknown, tools: readonly ToolShape[]): Promise<string | undefined> {
  return storeLocation((await validate(written, tools)).config.web ?? {}, new Credentials(written), written);
}

export interface ProfileOptions {
  /** Also read the config's MCP servers. */
  readonly isGateway?: boolean;
  /** False where no session will have a caller, so that a server for some groups alone is not started. */
  readonly hasCallers?: boolean;
  /** Is told of each file that the config names, before it is read. */
  readonly files?: FileStamps;
}

/** Throws a ConfigError when the config is invalid or one of its secrets cannot be read. */
export async function resolveProfile(
  written: unknown,
  tools: readonly ToolShape[],
  values: ParameterValues,
  { isGateway = false, hasCallers = true, files }: ProfileOptions = {},
) {
  const valid = await validate(written, tools);
  const web = valid.config.web ?? {};
  const credentials = new Credentials(written, files);
  const callers = await callerSettings(valid.config, credentials);
  const { endpoint, model, api_key: key, clearance = "PUBLIC" } = web.ask ?? {};
  const apiKey = key && (await credentials.key(["web", "ask", "api_key"], key, { mayBePlaceholder: true }));
  const proxy = await chooseProxy(web.fetch?.proxy, credentials);
  const parts = {
    search: await searchSettings(web, credentials),
    fetch: await fetchSettings(web, credentials, proxy.settings, written),
    store: await storeLocation(web, credentials, written),
    ask: {
      endpoint: endpoint && (await credentials.url(["web", "ask", "endpoint"], endpoint)),
      model,
      apiKey,
      clearance,
    },
    callers,
    approver: await approverSettings(valid.config, credentials),
    audit: await auditSettings(valid.config, credentials),
  };
  // Before the policy is made, so that the servers' credentials are among its secrets.
  const gateway = isGateway
    ? await (await import("./servers.js")).resolveServers(written, credentials, { ...parts.fetch, hasCallers })
    : undefined;
  const lists = await readDenylistFiles(web.domains?.denylist_files ?? [], credentials, written);
  const policy = policyOf(valid, written, tools, new Secrets(credentials.secrets), lists);
  const hasServers = Boolean(gateway?.servers.length);
  const subject = {
    ...valid,
    hasServers,
    written,
    policy,
    callers,
    lists,
    providers: parts.search.providers,
    tools,
    values,
  };
  const warnings = [...(await warningsFor(subject)), ...proxy.warnings, ...(gateway?.warnings ?? [])];
  return { ...parts, policy, gateway, skippedRules: valid.skipped, warnings, variables: [...credentials.variables] };
}
