// The checks that mutations.js removes: by file under src, a name, text that occurs once, and what replaces it.
const BY_FILE = {
  "net/addresses.ts": [
    ["address check", "if (purpose) return", "if (false) return"],
    ["address check of every answer", "const address of addresses)", "const address of addresses.slice(0, 1))"],
  ],
  "net/connect.ts": [
    ["connecting to the checked address", "network.dial(address, port", "network.dial(origin.hostname, port"],
  ],
  "policy/checks.ts": [
    ["denylist", "const denylist = denied", "const denylist = false"],
    ["allowlist", "allowed || policy.allowlist.length === 0", "true"],
    ["write-down for a fetch", "...always, checkWriteDown(policy, taint, to),", "...always,"],
    ["write-down for a search", "[...access, checkWriteDown(policy, taint, to),", "[...access,"],
    ["secrets in a URL", "checkSecrets(policy, to), ...known]", "...known]"],
    ["secrets in a query", "checkSecrets(policy, to)];", "];"],
    ["known URLs", "if (known) return", "if (true) return"],
  ],
  "policy/domains.ts": [["trailing dot", 'while (hostname[end - 1] === ".") end--;', ""]],
  "policy/secrets.ts": [["encoded secrets", "...encoded,", ""]],
  "policy/redact.ts": [["redaction through markup", "? viewsOf(source) :", "? [viewsOf(source).next().value] :"]],
  "config/rules.ts": [["rule priority", "b.priority - a.priority", "0"]],
  "config/profile.ts": [["default action", ", ...lastRules(config, tools)]", "]"]],
  "store/sqlite.ts": [["taint only rises", "raise && rankOf(raise.level) > rankOf(before)", "raise"]],
  "policy/images.ts": [
    ["web.fetch.images", "if (policy.images !== undefined)", "if (false)"],
    ["no image past a rule on content", "return { isShown: false, rule };", "continue;"],
    ["no image past a hook", "isShown: !hasHook", "isShown: true"],
  ],
  "tools/fetch/receive.ts": [["asking policy about an image", "admitImage(url, imageType, size, context);", ""]],
  "policy/judge.ts": [
    ["redacting what is sent", "if (!rule) return;", "return;"],
    ["judging again after redaction", "if (redacted) yield*", "if (false) yield*"],
  ],
  "gate/admit.ts": [
    [
      "policy before DNS",
      "  try {",
      "  if (!to.cached) await call.network.lookup(to.url.hostname, call.deadline.signal);\n  try {",
    ],
    [
      "policy on every hop",
      "= await admit(call, {",
      "= call.log.entries(call.profile.policy.secrets).hops.length > 1 ? to : await admit(call, {",
    ],
    ["PRE_TOOL_CALL hook", "await runHook(", "if (false) await runHook("],
  ],
  "tools/fetch/redirects.ts": [["web URLs only", "url ? faultOf(url) :", "url ? undefined :"]],
  "tools/fetch/snapshots.ts": [["policy on a held page", "await gate.admitHop(", "void ("]],
  "gate/trail.ts": [
    ["taint from every hop", "this.raiseLabelFor(hop.", "if (response.status !== 302) this.raiseLabelFor(hop."],
    ["labelling the error of a download", "throw withLabel(error, trail.label);", "throw error;"],
    ["credentials for matching hosts only", "pattern.matches(hostOf(url)) &&", ""],
    ["credentials over HTTPS only", '(url.protocol === "https:" || allowHttp)', "true"],
  ],
  "tools/search/search.ts": [["dropping denied hits", "(check) => !check.refusal", "() => true"]],
  "gate/enforce.ts": [
    ["BLOCK", "if (block)", "if (false)"],
    ["approval", "if (denial)", "if (false)"],
    ["rate limits", "if (waitMs === 0) return;", "return;"],
  ],
  "gate/approval.ts": [
    ["denial with nobody to ask", '{ why: "it needs approval, and there is nobody to ask" }', "undefined"],
    ["only true approves", "answer === true", "answer"],
    ["denial when asking fails", ': { why: "asking for approval failed" }', ": undefined"],
  ],
  "gate/hooks.ts": [
    ["blocking when a hook fails", "    why = `the hook failed", "    return NO_EFFECTS;\n    why = `the hook failed"],
    ["blocking on a hook's unknown answer", 'action !== "ALLOW" && !(isPost && action === "REDACT")', "false"],
    ["blocking when a hook overruns", "HOOK_LIMIT_MS = 5_000", "HOOK_LIMIT_MS = 60_000"],
  ],
  "gate/release.ts": [
    ["POST_TOOL_RESPONSE rules", "sources = [url, ...parts]", "sources = []"],
    ["redaction by rules", ", ...byRules]", "]"],
    ["hiding secrets in responses", "...policy.secrets.redactions,", ""],
    [
      "POST_TOOL_RESPONSE hook",
      "await runHook(",
      'true ? { redactions: [], classification: "PUBLIC" } : await runHook(',
    ],
    ["redaction by a hook", "body, byHook.redactions)", "body, [])"],
    ["hooks only raise a level", "higherLabel(arrived, ", "("],
    ["labelling an error that quotes a page", "throw withLabel(error, label);", "throw error;"],
  ],
  "gate/outcome.ts": [
    ["raising taint", "{ ...effects, sources", "{ ...effects, raise: undefined, sources"],
    ["raising taint on an error", "ending ? effects :", "ending ? { ...effects, raise: undefined } :"],
    ["exposing the session", "{ ...effects, sources", "{ ...effects, expose: undefined, sources"],
    ["exposing it by an error", "ending ? effects :", "ending ? { ...effects, expose: undefined } :"],
  ],
  "gate/run.ts": [
    ["judging by the session's taint", "parameters, taint, exposure,", 'parameters, taint: "PUBLIC", exposure,'],
    ["sending nothing unrecorded", "store.begin(intent)", "store.begin(intent).catch(() => lastStanding)"],
    ["returning nothing unrecorded", "...outcome, marks })", "...outcome, marks }).catch(() => standing)"],
    ["auditing refusals", "standing = await store.commit(", "if (!outcome.record.rule) standing = await store.commit("],
    ["hiding secrets in audited arguments", "recordable(written, secrets, tool?.sendsArgumentsAsWritten)", "written"],
  ],
  "core/labels.ts": [["exposure from every hop", "first.exposure ?? second.exposure", "second.exposure"]],
  "gate/record.ts": [["hiding secrets in audited hops", "secrets.scrub(hop.url)", "hop.url"]],
  "tools/boundary.ts": [["unguessable boundary", 'randomBytes(8).toString("hex")', '"0"']],
  "core/text.ts": [["removing control characters", "withoutControls(text.replace(", "String(text.replace("]],
};

/** The model-based test serves plain text and images, so the checks on a page's other views have a test of their own. */
const OF_VIEWS = {
  "tools/fetch/inbound.ts": [
    ["redacting the next page", ', "nextPage"]', "]"],
    ["withholding a redacted next page", "page.nextPage === body.page.nextPage", "true"],
    ["showing a hook the next page", "...(nextPage && { nextPage }),", ""],
    ["rules on the page behind a list of links", 'page.listedFrom?.content ?? ""', '""'],
    ["a hook on the page behind a list of links", "content: listedFrom ?", "content: false ?"],
  ],
  "tools/fetch/answer.ts": [
    ["listing links again after redaction", "if (anew) return", "if (false) return"],
    ["admitting the search of the full view", "await question.pages.admitAgain(question.snapshot, gate);", ""],
    ["keeping the level of an earlier view", ", ...(label && { label }) }", " }"],
  ],
};

/** The checks that a call with `read`, `more_urls` or `follow` adds. */
const OF_SEVERAL = {
  "gate/gate.ts": [
    ["a count and an approval for each page", "...use, settled: new Map() }", "...use }"],
    ["a link at the level of its page", "taint: highest(taint, from), ", ""],
  ],
  "gate/admit.ts": [["no unasked taint from a host", "checkCeiling(call, step.facts.classification);", ""]],
  "gate/release.ts": [["no unasked taint from a hook", "checkCeiling(call, label.level);", ""]],
  "gate/approval.ts": [["no approval of a page that we chose", "if (call.ceiling) return NOT_ASKED;", ""]],
  "tools/pages/visit.ts": [
    ["judging a hit as a fetch", 'tool: "web_fetch"', 'tool: "web_search"'],
    ["more_urls are not known", "isKnown: wanted.chosen !== undefined", "isKnown: true"],
    [
      "labelling a page that failed",
      "{ wanted, error, label: error.label }",
      '{ wanted, error, label: { level: "PUBLIC", reason: "" } }',
    ],
  ],
  "tools/pages/present.ts": [
    ["taint from every page", ".reduce(higherLabel, PUBLIC_LABEL)", ".at(0)"],
    ["hiding secrets in a refused URL", "secrets.scrub(row.url)", "row.url"],
  ],
  "tools/pages/search.ts": [["taint from the hits themselves", "higherLabel(found.label, read.label)", "read.label"]],
};

const OF_FOLLOWING = {
  "tools/pages/visit.ts": [
    ["following released links only", "found.push(await leadsIn(shown));", "found.push(await leadsIn(snapshot));"],
    ["admitting the look at a menu", "await pages.admitAgain(snapshot, linksGate);", ""],
  ],
  "paging/across/leads.ts": [["staying on the site", "!sites.includes(siteOf(url)) || ", ""]],
};

const OF_GUARDED = {
  "policy/checks.ts": [
    [
      "write-down for arguments",
      "if (!exceeds(taint, clearance))",
      'if (to.kind === "arguments" || !exceeds(taint, clearance))',
    ],
    ["secrets in arguments", "!isInPayload && ", ""],
  ],
  "policy/acting.ts": [
    ["asking once exposed", "exposed && labels.acts ?", "false ?"],
    ["asking when there is no target", "targets.length > 0 && unnamed.length === 0", "unnamed.length === 0"],
    ["naming every target", "unnamed.length === 0", "targets.some(({ names }) => names.some(wasSaid))"],
  ],
  "gate/enforce.ts": [
    ["asking in report mode", "if (fixed) await", "if (fixed && !call.profile.policy.reportOnly) await"],
    [
      "asking whatever a rule allows",
      "if (fixed) await",
      'if (fixed && !matched.some(({ action }) => action === "ALLOW")) await',
    ],
  ],
  "gate/admit-arguments.ts": [
    ["redacting arguments", "parameters: facts.parameters }", "parameters: asked.parameters }"],
    ["the hook on arguments", "await runHook(", "if (false) await runHook("],
  ],
  "gate/gate.ts": [["a guarded tool's own rules", "await profile.policy.rulesFor(call.tool)", "profile.policy.rules"]],
  "config/guarded-rules.ts": [["MCP_TOOL_CALL rules", '=== "MCP_TOOL_CALL"', '=== "NONE"']],
  "tools/guarded/tool.ts": [
    ["taint from a tool's result", "level: labels.classification", 'level: "PUBLIC"'],
    ["exposure by a tool's result", "!labels.trusted && { exposure", "false && { exposure"],
  ],
};

const OF_GUARDED_DETAILS = {
  "tools/guarded/tool.ts": [["redacting each value of a result", "withTexts(body.visible, texts)", "body.visible"]],
  "gate/release.ts": [["redacting across a result's values", "return inbound.asOneText ?", "return false ?"]],
  "config/guarded-rules.ts": [
    ["refusing a tool under a rule that cannot be honoured", "fault && !isReported(entry, config)", "false"],
    ["refusing a tool under a floor", "  checkFloors(subject);", ""],
  ],
};

const OF_GATEWAY = {
  "tools/guarded/upstream.ts": [
    ["asking policy about a server's image", "gate.mayShowImage(undefined, labels.classification)", "true"],
    ["redacting a server's structured result", "replacing(images, structured)", "structuredContent"],
    ["withholding an image's copy", "replacing(standIns, structuredContent)", "structuredContent"],
  ],
  "runtime/gateway.ts": [["hiding secrets in a server's descriptions", "this.#secrets.scrub(text)", "text"]],
};

const OF_GATEWAY_APPROVAL = {
  "mcp/approval.ts": [["never acting twice for an approval", "this.#acts && request.hook", "false && request.hook"]],
};

const OF_STORED_EXPOSURE = {
  "store/sqlite-file.ts": [["exposure by an older release's call", "WHEN new.format = 1", "WHEN false"]],
  "store/format-1-exposure.ts": [["exposure of a pruned session of format 1", "used_at <> created_at", "false"]],
};

const OF_SEALS = {
  "store/seal.ts": [
    ["audit: sealing a record's text", "...columns, row.record)", "...columns)"],
    ["audit: sealing the indexed columns", "row.time, row.session, row.verdict,", ""],
    ["audit: sealing the position", "[row.position, row.call_id", "[row.call_id"],
    ["audit: sealing the head", 'if (!isSame(this.#tag("head", json), tag))', "if (false)"],
    ["audit: checking a bridge", "isSame(this.bridged(head, seal, survivor), seal)", 'seal.split(" ").length > 2'],
    ["audit: no new chain over old seals", "earlier.seals > 0", "false"],
    ["audit: no new chain by a running writer", " && !this.expectsHead", ""],
    ["audit: refusing to open without the key", "!sealer && stored.key_id !== null", "false"],
  ],
  "store/sqlite-ledger.ts": [
    ["audit: refusing to write without the key", " WHERE (SELECT key_id FROM sealing) IS NULL", ""],
  ],
  "store/walk.ts": [
    ["audit: each record follows the last", "links.previous !== follows &&", "false &&"],
    ["audit: pending in the record too", "verdict === row.verdict && ", ""],
    ["audit: a pre-key record's time column", "row.time <= latest && ", ""],
    ["audit: a pre-key record's own time", ' && String(shownOf(row).time ?? "") <= latest', ""],
  ],
  "store/verify.ts": [
    ["audit: the chain reaches its head", "end !== head.last", "false"],
    ["audit: kept text", "await checkKept(ledger, sealed);", ""],
    ["audit: a checkpoint past the end", "checkpoint && !given) throw", "false) throw"],
    ["audit: a checkpoint in a gap", "positionOf(checkpoint.link) < positionOf(previous)", "true"],
    ["audit: a checkpoint of another chain", "checkpoint.log !== head.log", "false"],
    ["audit: counting what a prune removed", "sealed !== head.count", "false"],
  ],
};

const OF_KEPT_TEXT = {
  "gate/outcome.ts": [["audit: keeping pages only when asked", "audit.keepPages && ", ""]],
  "tools/pages/present.ts": [
    ["audit: never keeping search results", "ownTextOf(served),", "listing.print(byRow.map((page) => page?.portion)),"],
  ],
};

const OF_STORED_CALLERS = {
  "store/sqlite.ts": [
    ["store: binding a caller once", " AND (caller IS NULL OR caller = ?)", " AND ? IS NOT NULL"],
    ["store: counting a caller's turns together", "caller === undefined ? session : turnsOfCaller(caller)", "session"],
  ],
};

const OF_CALLERS = {
  "policy/checks.ts": [["caller: a ceiling before sending", ", ...checkMaxLevel(caller, classification)]", "]"]],
  "gate/release.ts": [["caller: a ceiling on a hook's level", "if (check.refusal) throw", "if (false) throw"]],
  "runtime/runtime.ts": [
    ["caller: credentials for groups", "profileFor(caller, profile),", "profile,"],
    ["caller: its groups' ceilings", "asker.caller && withGroupCeilings(asker.caller, profile)", "asker.caller"],
  ],
  "runtime/callers.ts": [["caller: keeping a session's caller", "named ?? first", "named"]],
};

const OF_SERVED_CALLERS = {
  "policy/checks.ts": [["caller: servers for groups", "...checkGroups(caller, to), ", ""]],
};

const OF_SIGN_ON = {
  "runtime/sign-on.ts": [
    ["sign-on: expiry", "Number(claims.exp) * 1000 <= Date.now()", "false"],
    ["sign-on: the issuer", "expected = { issuer, ", "expected = { "],
    ["sign-on: the audience", "audience, requiredClaims", "requiredClaims"],
    ["sign-on: subjects kept apart", "[%/#*]", "[#*]"],
  ],
  "runtime/issuer-keys.ts": [["sign-on: withdrawn keys", "fetchedAt < FRESH_MS", "fetchedAt < USABLE_MS"]],
};

const OF_RELOADING = {
  "mcp/http-admission.ts": [
    ["reload: never becoming open", "#isOpen &&=", "#isOpen ="],
    ["reload: revoking a waiting call's token", "#tokenWith(hash, inForce)", "#tokenWith(hash, profile)"],
  ],
  "runtime/reloader.ts": [["reload: a half-saved file", "isReload && !sections", "false && !sections"]],
  "runtime/runtime.ts": [["reload: a changed store", "profile.store !== before.profile.store", "false"]],
  "gate/release.ts": [["reload: relabelling a held page", "(url ? [url, ...parts] : [])", "[]"]],
};

const OF_APPROVER = {
  "gate/approver.ts": [["approver: only a 200", "response.status !== 200", "false"]],
  "runtime/runtime.ts": [
    ["approver: before the client", "approver ?? options?.approve", "options?.approve ?? approver"],
  ],
  "gate/remembered.ts": [["approver: a yes for one host", "url ? hostOf(url) :", 'url ? "" :']],
};

const OF_PATHS = {
  "policy/classification.ts": [["every reading of a path", ".reduce(stricter)", ".at(0)"]],
};

const OF_NAMING = {
  "policy/naming-paths.ts": [["paths inside the root only", "!whole.startsWith(prefix)", "!whole.startsWith(folder)"]],
  "policy/naming-targets.ts": [["objects are never named", "!isExact || !isText", "false"]],
};

const OF_FALLBACK = {
  "tools/search/providers.ts": [["write-down for each provider", "!waiting.includes(provider)", "false"]],
  "policy/policy.ts": [["each provider's own clearance", "to.provider?.clearance ?? ", ""]],
};

const listed = (byFile, test) =>
  Object.entries(byFile).flatMap(([file, mutations]) =>
    mutations.map(([name, from, to]) => ({ name, file, from, to, test })),
  );

export const MUTATIONS = [
  ...listed(BY_FILE, "test/gate/model.test.js"),
  ...listed(OF_VIEWS, "test/tools/fetch/modes.test.js"),
  ...listed(OF_SEVERAL, "test/gate/model-several.test.js"),
  ...listed(OF_FOLLOWING, "test/tools/pages/follow.test.js"),
  ...listed(OF_GUARDED, "test/gate/model-guarded.test.js"),
  ...listed(OF_GUARDED_DETAILS, "test/tools/guarded/guard.test.js"),
  ...listed(OF_GATEWAY, "test/mcp/gateway.test.js"),
  ...listed(OF_GATEWAY_APPROVAL, "test/mcp/gateway-approval.test.js"),
  ...listed(OF_STORED_EXPOSURE, "test/store/sqlite.test.js"),
  ...listed(OF_STORED_CALLERS, "test/store/sqlite.test.js"),
  ...listed(OF_SEALS, "test/store/seals.test.js"),
  ...listed(OF_KEPT_TEXT, "test/gate/kept.test.js"),
  ...listed(OF_CALLERS, "test/gate/callers.test.js"),
  ...listed(OF_SERVED_CALLERS, "test/mcp/callers.test.js"),
  ...listed(OF_SIGN_ON, "test/mcp/sign-on.test.js"),
  ...listed(OF_RELOADING, "test/mcp/reload.test.js"),
  ...listed(OF_APPROVER, "test/gate/approver.test.js"),
  ...listed(OF_PATHS, "test/policy/classification.test.js"),
  ...listed(OF_NAMING, "test/policy/naming.test.js"),
  ...listed(OF_FALLBACK, "test/search/fallback.test.js"),
];
