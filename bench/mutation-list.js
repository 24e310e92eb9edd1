// The checks that mutations.js removes: by file under src, a name, text that occurs once, and what replaces it.
const BY_FILE = {
  "net/addresses.ts": [
    ["address check", "if (purpose) return", "if (false) return"],
    ["address check of every answer", "const address of addresses)", "const address of addresses.slice(0, 1))"],
  ],
  "net/connect.ts": [
    ["connecting to the checked address", "network.dial(address, port", "network.dial(origin.hostname, port"],
  ],
  "policy/decide.ts": [
    ["denylist", "const denylist = denied", "const denylist = false"],
    ["allowlist", "allowed || policy.allowlist.length === 0", "true"],
    ["write-down for a fetch", "...lists, checkWriteDown(policy, taint, to),", "...lists,"],
    ["write-down for a search", "return [checkWriteDown(policy, taint, to),", "return ["],
    ["secrets in a URL", "checkSecrets(policy, to), ...known]", "...known]"],
    ["secrets in a query", "checkSecrets(policy, to)];", "];"],
    ["known URLs", "if (known) return", "if (true) return"],
  ],
  "policy/domains.ts": [["trailing dot", 'while (hostname[end - 1] === ".") end--;', ""]],
  "policy/secrets.ts": [["encoded secrets", "...encoded,", ""]],
  "policy/redact.ts": [["redaction through markup", "? viewsOf(source) :", "? viewsOf(source).slice(0, 1) :"]],
  "config/rules.ts": [["rule priority", "b.priority - a.priority", "0"]],
  "config/settings.ts": [["default action", ", ...lastRules(config)]", "]"]],
  "store/sqlite.ts": [["taint only rises", "raise && rankOf(raise.level) > rankOf(before)", "raise"]],
  "tools/admit.ts": [
    [
      "policy before DNS",
      "  call.hops.push(record);",
      "  call.hops.push(record);\n  if (!to.cached) await call.gateway.network.lookup(to.url.hostname, call.signal);",
    ],
    [
      "policy on every hop",
      "(await admit(call, to, taint)).url",
      "(call.hops.length > 1 ? to : await admit(call, to, taint)).url",
    ],
    ["redacting what is sent", "redactions.length > 0 ?", "false ?"],
    ["judging again after redaction", "if (sent !== to)", "if (false)"],
    ["PRE_TOOL_CALL hook", "await runHook(", "if (false) await runHook("],
  ],
  "tools/redirects.ts": [["web URLs only", "url ? faultOf(url) :", "url ? undefined :"]],
  "tools/fetch.ts": [["policy on a held page", "if (cached) await readmit(", "if (false) await readmit("]],
  "tools/hop.ts": [
    ["taint from every hop", "  call.hasRead(", "  if (response.status !== 302) call.hasRead("],
    ["credentials for matching hosts only", "pattern.matches(hostOf(url)) &&", ""],
    ["credentials over HTTPS only", '(url.protocol === "https:" || allowHttp)', "true"],
  ],
  "tools/search.ts": [["dropping denied hits", "(step) => !step.refusal", "() => true"]],
  "tools/enforce.ts": [
    ["BLOCK", "if (block && !reportOnly)", "if (false)"],
    ["approval", "if (denial) throw", "if (false) throw"],
    ["rate limits", "if (waitMs === 0) return;", "return;"],
  ],
  "tools/approval.ts": [
    ["denial with nobody to ask", 'return "it needs approval, and there is nobody to ask"', "return undefined"],
    ["only true approves", "answer === true", "answer"],
    ["denial when asking fails", ': "asking for approval failed"', ": undefined"],
  ],
  "tools/hooks.ts": [
    ["blocking when a hook fails", "if (call.isCancelled) throw call.signal.reason;", "return NO_EFFECTS;"],
    ["blocking on a hook's unknown answer", 'action !== "ALLOW" && !(isPost && action === "REDACT")', "false"],
    ["blocking when a hook overruns", "HOOK_LIMIT_MS = 5_000", "HOOK_LIMIT_MS = 60_000"],
  ],
  "tools/release.ts": [
    ["POST_TOOL_RESPONSE rules", "[url, ...(received.parts ?? [])]", "[]"],
    ["redaction by rules", ", ...byRules]", "]"],
    ["hiding secrets in responses", "...call.gateway.settings.policy.secrets.redactions,", ""],
    [
      "POST_TOOL_RESPONSE hook",
      "await runHook(",
      'true ? { redactions: [], classification: "PUBLIC" } : await runHook(',
    ],
    ["redaction by a hook", "apply(body, byHook.redactions)", "body"],
    ["hooks only raise a level", "highest(classification, byHook.classification)", "byHook.classification"],
  ],
  "tools/pipeline.ts": [
    [
      "judging by the session's taint",
      "call.taint = await store.begin(intent);",
      'call.taint = (await store.begin(intent), "PUBLIC");',
    ],
    ["sending nothing unrecorded", "store.begin(intent)", "store.begin(intent).catch(() => lastTaint)"],
    [
      "returning nothing unrecorded",
      "outcomeOf(call, intent, ending, secrets))",
      "outcomeOf(call, intent, ending, secrets)).catch(() => taint)",
    ],
    ["raising taint", "{ record, raise, source", "{ record, source"],
    ["raising taint on an error", "error ? { record, raise } :", "error ? { record } :"],
    [
      "auditing refusals",
      "taint = await store.commit(",
      'if (!("error" in ending && ending.error.rule)) taint = await store.commit(',
    ],
    ["hiding secrets in audited arguments", 'recordable(written, secrets, tool === "web_search")', "written"],
    ["hiding secrets in audited hops", "recordableHops(call.hops, secrets)", "call.hops"],
  ],
  "tools/boundary.ts": [["unguessable boundary", 'randomBytes(8).toString("hex")', '"0"']],
  "text.ts": [["removing control characters", "withoutControls(text.replace(", "String(text.replace("]],
};

export const MUTATIONS = Object.entries(BY_FILE).flatMap(([file, mutations]) =>
  mutations.map(([name, from, to]) => ({ name, file, from, to })),
);
