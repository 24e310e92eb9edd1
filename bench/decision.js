// Times a policy decision under 1,000 domain patterns and 100 rules, and redaction on large pages. Build first.

import { judge } from "../dist/policy/judge.js";
import { redact } from "../dist/policy/redact.js";
import { matchRules } from "../dist/policy/rules.js";
import { readingsOf } from "../dist/policy/views.js";
import { profileOf } from "../dist/runtime/config.js";

const TARGET_MS = 1;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const patterns = (count, name) =>
  times(
    count,
    (index) => [`${name}${index}.example`, `*.${name}${index}.example`, `${name}${index}-*.example`][index % 3],
  );
const CONDITIONS = [
  (index) => ({ domain: `*.team${index}.example` }),
  (index) => ({ url: `*/private${index}/*` }),
  (index) => ({ field: "url", operator: "matches", value: `/v${index}/(users|keys)/\\d+` }),
  (index) => ({ content_matches: `\\b[A-Z]{2}${index}-\\d{4,}\\b` }),
  (index) => ({ content_matches: `(?i)project[ _-]?name${index}` }),
];
const search = { api_key: "BSA4kQ9zT2mW7xLp0vRc8NdY3hFj6Ug" };

/** The costly case: only the last pattern of each list matches, and no rule does, so that all are tried. */
async function decisions() {
  const { policy } = await profileOf({
    web: {
      search,
      domains: {
        denylist: patterns(400, "denied"),
        allowlist: [...patterns(399, "allowed"), "*.site.example"],
        classifications: [...patterns(199, "inner"), "*.site.example"].map((pattern) => ({
          pattern,
          classification: "INTERNAL",
        })),
      },
    },
    policy: {
      rules: times(100, (index) => ({
        hook: "PRE_TOOL_CALL",
        conditions: [{ tool_name: "web_*" }, CONDITIONS[index % CONDITIONS.length](index)],
        action: "BLOCK",
      })),
    },
  });
  const decide = (index) => {
    const href = `https://docs${index}.site.example/guides/${index}/drip-irrigation.html?lang=en&q=flow+rate%20${index}`;
    const startedAt = performance.now();
    const use = { tool: "web_fetch", parameters: { url: href }, taint: "PUBLIC" };
    const steps = [...judge(policy, use, { kind: "url", url: new URL(href) })];
    if (steps.some((step) => step.refusal || step.matched?.length > 0))
      throw new Error("The decision ended early, so it is not the costly case.");
    return performance.now() - startedAt;
  };
  const first = decide(0);
  const sorted = times(10_000, decide).sort((a, b) => a - b);
  const [median, p99] = [sorted[5_000], sorted[9_900]];
  console.log(
    `Decision, 1,000 patterns and 100 rules: median ${median.toFixed(3)} ms, 99th percentile ${p99.toFixed(3)} ms, first ${first.toFixed(1)} ms`,
  );
  if (median >= TARGET_MS) {
    console.error(`The median misses the target of ${TARGET_MS} ms.`);
    process.exitCode = 1;
  }
}

const MEGABYTE = 1_000_000;
const fill = (piece) =>
  times(MEGABYTE / 4, piece)
    .join("")
    .slice(0, MEGABYTE);
const sometimes = (index) => (index % 50 === 0 ? "Case 123-45-6789 is closed. " : "");
const PAGES = {
  Markdown: fill(
    (n) =>
      `## Zone ${n}\n\nDrip lines deliver **water** slowly, close to the roots, so that little is lost. ${sometimes(n)}See [the pumps](https://site.example/pumps/${n}) and set \`flow_rate\` to 2.5 before the summer.\n\n`,
  ),
  HTML: fill(
    (n) =>
      `<div class="zone z${n}">\n  <p>Drip lines deliver <b>water</b> slowly &amp; close to the roots. ${sometimes(n)}See <a href="/pumps/${n}">the pumps</a>.</p>\n</div>\n`,
  ),
  "Only matches": fill(() => "123-45-6789 "),
  "Unclosed markup": fill(() => '<a "](&#x%4\\u00_'),
};

/** The least of three runs, in CPU time. */
function cpuMs(work) {
  const runs = times(3, () => {
    const before = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  });
  return Math.round(Math.min(...runs));
}

async function redactions() {
  const rule = {
    hook: "POST_TOOL_RESPONSE",
    conditions: [{ content_matches: "\\b\\d{3}-\\d{2}-\\d{4}\\b" }],
    action: "REDACT",
  };
  const { policy } = await profileOf({ web: { search }, policy: { rules: [rule] } });
  const withRule = (page) => {
    const facts = { tool: "web_fetch", parameters: {}, contains: ({ test }) => readingsOf(page).some(test) };
    const asked = matchRules(policy.rules, rule.hook, facts).flatMap(({ redactions }) => redactions);
    if (redact(page, [...policy.secrets.redactions, ...asked]).text.includes("123-45-6789"))
      throw new Error("A match was left.");
  };
  console.log("\nRedacting a million characters, CPU ms:");
  const rows = Object.entries(PAGES).map(([name, page]) => [
    name,
    { "a key": cpuMs(() => redact(page, policy.secrets.redactions)), "a key and a rule": cpuMs(() => withRule(page)) },
  ]);
  console.table(Object.fromEntries(rows));
}

await decisions();
await redactions();
