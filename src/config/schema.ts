import * as z from "zod";
import { LEVELS } from "../core/labels.js";
import { isDnsServer } from "../net/network.js";
import { compilePlace } from "../policy/classification.js";
import { compileDomainPattern } from "../policy/domains.js";
import { PROVIDER_NAMES } from "../search/provider.js";
import {
  anyNumber,
  fitting,
  flag,
  isSettableHeader,
  listOf,
  oneOf,
  positiveNumber,
  section,
  text,
  wholeNumber,
} from "./fields.js";
import { serverSections } from "./server-schema.js";

const SECRET = "A literal, env:NAME, file:PATH or secret:KEY (the OS keychain).";

const level = oneOf(LEVELS);
const pattern = text(compileDomainPattern);
const endpoint = text((value) => {
  if (!/^https?:\/\//i.test(value) || !URL.parse(value))
    throw new Error("must be a URL starting with http:// or https://");
});
const groupNames = listOf(text());
const dnsServer = text((value) => {
  if (!isDnsServer(value)) throw new Error("must be an IP address, with a port if it is not 53");
});
const headerValue = z.preprocess((value) => (typeof value === "number" ? String(value) : value), text());
const headers = z
  .record(z.string(), headerValue, { error: "must be a map of header names and values" })
  .superRefine((map, context) => {
    for (const name of Object.keys(map)) {
      if (isSettableHeader(name)) continue;
      context.addIssue({ code: "custom", path: [name], message: "is not a header that can be set" });
    }
  });

const searchKey = z
  .preprocess((value) => (value === "" ? undefined : value), text().optional())
  .optional()
  .describe(`${SECRET} Default: $BRAVE_API_KEY, $TAVILY_API_KEY or $EXA_API_KEY, for that provider.`);
const searchEndpoint = endpoint.optional().describe("The provider's origin or base URL. Required for searxng.");
const searchPace = positiveNumber().optional().describe("Searches a second. Default: what the provider's headers say.");

const fallback = section({
  provider: oneOf(PROVIDER_NAMES.filter((name) => name !== "cloud")),
  api_key: searchKey,
  endpoint: searchEndpoint,
  rate_limit: searchPace,
  clearance: level.optional().describe("The highest taint at which this provider may be asked. Default: PUBLIC."),
});

const search = section({
  provider: oneOf(PROVIDER_NAMES).optional().describe("Default: brave."),
  api_key: searchKey,
  endpoint: searchEndpoint,
  max_results: wholeNumber(1).optional().describe("Results when the call names no number, at most 20. Default: 5."),
  safe_search: z
    .preprocess((value) => (value === false ? "off" : value), oneOf(["off", "moderate", "strict"]))
    .optional()
    .describe("Default: moderate."),
  rate_limit: searchPace,
  clearance: level.optional().describe("The highest taint at which a session may search. Default: PUBLIC."),
  country: fitting(/^(?:[a-z]{2}|all)$/i, "a two-letter country code such as DE, or ALL")
    .optional()
    .describe("A country code such as DE, or ALL."),
  language: fitting(/^[a-z]{2,3}(?:[-_][a-z\d]{2,4}){0,2}$/i, "a language code such as ja or pt-BR")
    .optional()
    .describe("A language code such as ja or pt-BR."),
  fallback: listOf(fallback)
    .optional()
    .describe("Providers to try in turn when the one before fails or is not cleared for the session."),
});

const fetching = section({
  enabled: flag().optional().describe("Default: true."),
  default_mode: oneOf(["readability", "raw", "rendered", "full", "links"]).optional().describe("Default: readability."),
  timeout: wholeNumber(1, 2 ** 31 - 1)
    .optional()
    .describe("Milliseconds for a whole call. Default: 30000."),
  max_content_length: wholeNumber(1).optional().describe("Characters in one answer. Default: 20000."),
  max_bytes: wholeNumber(1, 2 ** 28)
    .optional()
    .describe("Bytes of one body after decompression. Default: 20971520."),
  rate_limit: positiveNumber().optional().describe("Requests a second to one host. Default: no limit."),
  respect_robots: flag().optional().describe("Obey robots.txt. Default: false."),
  user_agent: fitting(/^[ -~]+$/, "one line of ASCII")
    .optional()
    .describe("Default: triggerfish-web and its version."),
  proxy: fitting(/^(?:https?:\/\/|(?!\w+:\/\/))/i, "an http:// or https:// URL")
    .optional()
    .describe(`An HTTP proxy. ${SECRET} Default: $HTTPS_PROXY and $HTTP_PROXY.`),
  dns_servers: listOf(dnsServer).optional().describe("DNS servers to ask in place of the system's resolver."),
  browser: text(undefined, "auto, or the path of Chromium or Chrome")
    .optional()
    .describe("The path of Chromium or Chrome, or auto. It turns on mode: rendered."),
  known_urls_only: flag()
    .optional()
    .describe("Fetch only URLs that the session has met or the host vouched for. Default: false."),
  images: flag()
    .optional()
    .describe("Pass fetched images to the model. Default: only where no rule or hook reads a response's content."),
});

const domains = section({
  allowlist: listOf(pattern).optional().describe("Hosts that may be fetched. Empty allows all."),
  denylist: listOf(pattern).optional().describe("Hosts that may not be fetched. It wins over the allowlist."),
  denylist_files: listOf(text())
    .optional()
    .describe("Files of more hosts for the denylist: a host or pattern a line, or hosts format."),
  classifications: listOf(
    section({
      pattern: text(compilePlace),
      classification: level,
      clearance: level.optional(),
      trusted: flag().optional(),
    }),
  )
    .optional()
    .describe(
      "The first match gives a host, or a path such as wiki.example/hr/*, its level. Clearance defaults to the classification. A trusted host's pages do not expose a session.",
    ),
  headers: listOf(section({ pattern, headers, allow_http: flag().optional(), groups: groupNames.optional() }))
    .optional()
    .describe(`Credentials for matching hosts. With groups, only for callers in one of them. ${SECRET}`),
  sentinel_containment: flag().optional().describe("Triggerfish's own; ignored."),
});

const ask = section({
  endpoint: endpoint.optional().describe("The base URL of an OpenAI-compatible API."),
  model: text().optional(),
  api_key: text().optional().describe(SECRET),
  clearance: level.optional().describe("The highest level that the model may be shown. Default: PUBLIC."),
});

const token = section({
  name: fitting(/^[\w.@-]{1,64}$/, "up to 64 letters, digits and . _ @ -"),
  token: text().describe(SECRET),
  level: level.optional().describe("The taint at which this caller's sessions start."),
  groups: groupNames.optional(),
  max_level: level.optional().describe("The highest level that this caller may read. Default: its groups', or any."),
});

const oidc = section({
  issuer: endpoint.describe("The identity provider, exactly as its tokens name it in iss."),
  audience: text().describe("What a token's aud must be: the URL at which clients reach /mcp."),
  groups_claim: text().optional().describe("The claim that lists a caller's groups. Default: groups."),
  max_level: level.optional().describe("The ceiling of a caller whose groups give no higher one. Default: PUBLIC."),
});

const server = section({
  tokens: listOf(token).optional(),
  oidc: oidc.optional().describe("Accept the access tokens of this identity provider."),
  groups: listOf(section({ name: text(), max_level: level.optional() }))
    .optional()
    .describe("Each group's ceiling. Of those that apply to a caller, the highest counts."),
});

const approver = section({
  url: endpoint.describe('Is sent each request for approval, and answers {"approve": true} or anything else.'),
  token: text().optional().describe(`Sent to it as a bearer token. ${SECRET}`),
});

const RULE_HOOKS = ["PRE_TOOL_CALL", "POST_TOOL_RESPONSE"] as const;
export const OTHER_HOOKS = ["PRE_CONTEXT_INJECTION", "PRE_OUTPUT", "MCP_TOOL_CALL", "SESSION_RESET"] as const;

const scalar = z.union([z.string(), z.number()], { error: "must be text or a number" });

/** Only rules that concern our tools are held to this. */
export const ruleSchema = section({
  id: scalar.optional().describe("The name by which refusals and the audit log know the rule."),
  priority: anyNumber().optional().describe("Higher is tried first. Default: 0, then file order."),
  hook: oneOf([...RULE_HOOKS, ...OTHER_HOOKS]),
  conditions: listOf(z.record(z.string(), z.unknown(), { error: "must be a map, such as tool_name: web_fetch" }))
    .optional()
    .describe(
      "All must hold: tool_name, domain, url, parameter.NAME, content_matches, classification, taint, exposed, caller, group; or { field, operator, value }.",
    ),
  action: oneOf(["ALLOW", "BLOCK", "REDACT", "REQUIRE_APPROVAL"]).optional(),
  reason: text().optional().describe("Shown to the model or the approver."),
  message: text().optional().describe("Another name for reason."),
  redaction_pattern: z
    .string({ error: "must be text; put it in quotes" })
    .optional()
    .describe("What replaces each match. Default: [REDACTED]."),
  rate_limit: scalar.optional().describe("Calls in a span of time, such as 100/hour."),
  per: oneOf(["session", "caller"]).optional().describe("Whose calls the rate limit counts. Default: session."),
  remember: oneOf(["session"])
    .optional()
    .describe("A yes covers that host, or that tool and its targets, from then on."),
  mode: oneOf(["enforce", "report"]).optional().describe("For this rule alone. Default: policy.mode."),
  timeout: scalar.optional().describe("How long an approval may take, such as 90s or 1h. Default: 5m."),
  timeout_action: text().optional().describe("Only DENY."),
  log_level: text().optional().describe("Triggerfish's own; every match is audited."),
  notify: z.unknown().optional(),
  approvers: z.unknown().optional(),
});

const audit = section({
  key: text().optional().describe(`Seals each record, so that audit verify notices a change. ${SECRET}`),
  keep_pages: flag().optional().describe("Keep the redacted text of pages that the model was given. Default: false."),
});

const web = section({
  search: search.optional(),
  fetch: fetching.optional(),
  domains: domains.optional(),
  store: text().optional().describe(`A SQLite file or a postgres:// URL. ${SECRET}`),
  ask: ask.optional(),
  audit: audit.optional(),
  server: server.optional(),
  approver: approver.optional(),
});

function schemaWith<More extends z.ZodRawShape>(rule: z.ZodType<Record<string, unknown>>, more: More) {
  const policy = {
    default_action: oneOf(["ALLOW", "BLOCK", "DENY", "REQUIRE_APPROVAL"])
      .optional()
      .describe("For a call that no rule decides. Default: ALLOW."),
    mode: oneOf(["enforce", "report"]).optional().describe("report records what rules would do without doing it."),
    rules: listOf(rule).optional(),
  };
  const root = {
    web: web.optional(),
    policy: section(policy, { shared: true }).optional(),
    tool_approval: listOf(text()).optional().describe("Tools whose calls need approval unless a rule decides them."),
  };
  return section({ ...root, ...more }, { shared: true });
}

/** Rules are checked one by one afterwards, since those for other tools may hold anything. */
export const configSchema = schemaWith(
  z.record(z.string(), z.unknown(), { error: "must be a map with a hook and an action" }),
  {},
);

/** The shape of `triggerfish.yaml`. Every key is described in docs/configuration.md; other sections are ignored. */
export interface Config extends z.output<typeof configSchema> {}

/** For editors. A key left empty is allowed, as it is when loading. */
export function configJsonSchema(): object {
  return z.toJSONSchema(schemaWith(ruleSchema, serverSections), {
    target: "draft-7",
    override({ jsonSchema }) {
      const { type, items } = jsonSchema;
      // One text may stand in place of a list of them.
      const single = Object(items).type === "string" ? ["string"] : [];
      if (type === "object" || type === "array") Object.assign(jsonSchema, { type: [type, ...single, "null"] });
    },
  });
}
