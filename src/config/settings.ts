import type { ProxySettings } from "../net/proxy.js";
import type { Policy } from "../policy/decide.js";
import { compileDomainPattern, type DomainPattern } from "../policy/domains.js";
import type { Level } from "../policy/levels.js";
import type { Rule } from "../policy/rules.js";
import { Secrets } from "../policy/secrets.js";
import { type FetchMode, PARAMETERS } from "../tools/definitions.js";
import { VERSION } from "../version.js";
import { Credentials } from "./credentials.js";
import { configError } from "./problems.js";
import type { SkippedRule } from "./rules.js";
import type { Config } from "./types.js";
import { type ValidConfig, validate } from "./validate.js";

type Web = NonNullable<Config["web"]>;

export interface SearchSettings {
  readonly provider: "brave" | "searxng" | "cloud";
  readonly apiKey?: string;
  readonly endpoint?: string;
  readonly maxResults: number;
  readonly safeSearch: "off" | "moderate" | "strict";
  readonly perSecond?: number;
  readonly country?: string;
  readonly language?: string;
}

export interface FetchSettings {
  readonly enabled: boolean;
  readonly defaultMode: FetchMode;
  readonly timeoutMs: number;
  readonly maxChars: number;
  readonly maxBytes: number;
  readonly perSecond?: number;
  readonly respectRobots: boolean;
  readonly userAgent: string;
  readonly proxy: ProxySettings;
  readonly dnsServers: readonly string[];
  /** A path, a program's name or "auto". */
  readonly browser?: string;
  readonly domainHeaders: readonly DomainHeaders[];
}

interface DomainHeaders {
  readonly pattern: DomainPattern;
  readonly headers: Readonly<Record<string, string>>;
  readonly allowHttp: boolean;
}

/** A config with its defaults filled in, its patterns compiled and its secrets resolved. */
export interface Settings {
  readonly search: SearchSettings;
  readonly fetch: FetchSettings;
  readonly policy: Policy;
  readonly skippedRules: readonly SkippedRule[];
  /** An absolute path or a postgres:// URL. */
  readonly store?: string;
  readonly ask: {
    readonly endpoint?: string;
    readonly model?: string;
    readonly apiKey?: string;
    readonly clearance: Level;
  };
  readonly tokens: readonly { readonly name: string; readonly token: string; readonly level?: Level }[];
}

function variable(name: string): string | undefined {
  return process.env[name.toLowerCase()]?.trim() || process.env[name]?.trim() || undefined;
}

async function searchSettings({ search = {} }: Web, credentials: Credentials): Promise<SearchSettings> {
  const provider = search.provider ?? "brave";
  const key = provider === "brave" ? (search.api_key ?? variable("BRAVE_API_KEY")) : undefined;
  return {
    provider,
    apiKey: key && (await credentials.key(["web", "search", "api_key"], key)),
    endpoint: search.endpoint && (await credentials.url(["web", "search", "endpoint"], search.endpoint)),
    maxResults: search.max_results ?? 5,
    safeSearch: search.safe_search ?? "moderate",
    perSecond: search.rate_limit,
    country: search.country,
    language: search.language,
  };
}

async function domainHeaders({ domains }: Web, credentials: Credentials): Promise<DomainHeaders[]> {
  const all: DomainHeaders[] = [];
  for (const [index, entry] of (domains?.headers ?? []).entries()) {
    const headers: Record<string, string> = {};
    for (const [name, value] of Object.entries(entry.headers)) {
      headers[name.toLowerCase()] = await credentials.header(
        ["web", "domains", "headers", index, "headers", name],
        name,
        value,
      );
    }
    all.push({ pattern: compileDomainPattern(entry.pattern), headers, allowHttp: entry.allow_http ?? false });
  }
  return all;
}

async function fetchSettings(web: Web, credentials: Credentials): Promise<FetchSettings> {
  const written = web.fetch ?? {};
  const proxyFrom = async (name: string): Promise<string | undefined> => {
    const proxy = written.proxy ?? variable(name);
    return proxy && credentials.url(["web", "fetch", "proxy"], proxy);
  };
  const { browser } = written;
  return {
    enabled: written.enabled ?? true,
    defaultMode: written.default_mode ?? "readability",
    timeoutMs: written.timeout ?? 30_000,
    maxChars: written.max_content_length ?? 20_000,
    maxBytes: written.max_bytes ?? 20 * 1024 * 1024,
    perSecond: written.rate_limit,
    respectRobots: written.respect_robots ?? false,
    userAgent: written.user_agent ?? `triggerfish-web/${VERSION} (reads pages for an AI agent)`,
    proxy: {
      http: await proxyFrom("HTTP_PROXY"),
      https: await proxyFrom("HTTPS_PROXY"),
      bypass:
        variable("NO_PROXY")
          ?.split(/[\s,]+/)
          .filter(Boolean) ?? [],
    },
    dnsServers: written.dns_servers ?? [],
    browser: browser && /[/\\]/.test(browser) ? credentials.filePath(["web", "fetch", "browser"], browser) : browser,
    domainHeaders: await domainHeaders(web, credentials),
  };
}

/** For a call that no rule decides. Triggerfish's `tool_approval` comes last, where it can waive no BLOCK. */
function lastRules({ policy, tool_approval: asked = [] }: Config): Rule[] {
  const action = policy?.default_action ?? "ALLOW";
  const last = { hook: "PRE_TOOL_CALL", conditions: [], redactions: [] } as const;
  if (action !== "ALLOW") {
    const reason = "no rule allows this call";
    return [{ ...last, name: "policy.default_action", action: action === "DENY" ? "BLOCK" : action, reason }];
  }
  if (!asked.some((name) => Object.hasOwn(PARAMETERS, name))) return [];
  return [
    { ...last, name: "tool_approval", action: "REQUIRE_APPROVAL", conditions: [({ tool }) => asked.includes(tool)] },
  ];
}

function policyOf({ config, rules }: ValidConfig, secrets: Secrets): Policy {
  const { web, policy } = config;
  return {
    allowlist: (web?.domains?.allowlist ?? []).map(compileDomainPattern),
    denylist: (web?.domains?.denylist ?? []).map(compileDomainPattern),
    classifications: (web?.domains?.classifications ?? []).map(({ pattern, classification, clearance }) => ({
      pattern: compileDomainPattern(pattern),
      classification,
      clearance: clearance ?? classification,
    })),
    searchClearance: web?.search?.clearance ?? "PUBLIC",
    knownUrlsOnly: web?.fetch?.known_urls_only ?? false,
    secrets,
    rules: [...rules, ...lastRules(config)],
    reportOnly: policy?.mode === "report",
  };
}

async function storeLocation({ store }: Web, credentials: Credentials, written: unknown): Promise<string | undefined> {
  const path = ["web", "store"];
  const location = store && (await credentials.url(path, store));
  if (!location || /^postgres(?:ql)?:\/\//i.test(location)) return location;
  if (!/^\w+:\/\//.test(location)) return credentials.filePath(path, location);
  throw configError(written, [{ path, message: "must be the path of a SQLite file, or a postgres:// URL" }]);
}

/** Only where the store lies, so that reading the audit log needs none of the other secrets. */
export async function resolveStore(written: unknown): Promise<string | undefined> {
  return storeLocation((await validate(written)).config.web ?? {}, new Credentials(written), written);
}

/** Throws a ConfigError when the config is invalid or one of its secrets cannot be read. */
export async function resolveSettings(written: unknown): Promise<Settings> {
  const valid = await validate(written);
  const web = valid.config.web ?? {};
  const credentials = new Credentials(written);
  const tokens = [];
  for (const [index, entry] of (web.server?.tokens ?? []).entries()) {
    tokens.push({ ...entry, token: await credentials.key(["web", "server", "tokens", index, "token"], entry.token) });
  }
  const { endpoint, model, api_key: key, clearance = "PUBLIC" } = web.ask ?? {};
  const apiKey = key && (await credentials.key(["web", "ask", "api_key"], key, { mayBePlaceholder: true }));
  const parts = {
    search: await searchSettings(web, credentials),
    fetch: await fetchSettings(web, credentials),
    store: await storeLocation(web, credentials, written),
    ask: {
      endpoint: endpoint && (await credentials.url(["web", "ask", "endpoint"], endpoint)),
      model,
      apiKey,
      clearance,
    },
    tokens,
  };
  return { ...parts, policy: policyOf(valid, new Secrets(credentials.secrets)), skippedRules: valid.skipped };
}
