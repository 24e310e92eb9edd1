import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { isPair, parseAllDocuments, visit } from "yaml";
import { profileOf } from "../../src/runtime/config.ts";
import { loadYaml } from "../support/policy.js";
import { scratchFolder } from "../support/world.js";
import { PAGES, pageWith, ROOT } from "./pages.js";

const SECTIONS = Object.keys(JSON.parse(readFileSync(join(ROOT, "triggerfish.schema.json"), "utf8")).properties);
const REFERENCE = /\b(?:env|file|secret|keychain):(?!\/\/)\S+$/;

function standInFor(key, number) {
  if (key === "store") return "postgres://db.example.org/web";
  return /url|endpoint|proxy|issuer/.test(key) ? "https://service.example.org/" : `9f27c4e1b8d05a36e7c2f410-${number}`;
}

/** Puts stand-ins in place of the variables, files and keychain entries that the reader would have. */
function supplySecrets(document) {
  onTestFinished(() => vi.unstubAllEnvs());
  visit(document, {
    Scalar(role, node, ancestors) {
      if (role === "key" || typeof node.value !== "string") return;
      const key = String(ancestors.findLast(isPair)?.key);
      const [offset] = node.range;
      if (REFERENCE.test(node.value)) {
        vi.stubEnv(`STAND_IN_${offset}`, standInFor(key, offset));
        node.value = node.value.replace(REFERENCE, `env:STAND_IN_${offset}`);
      } else if (key.endsWith("_files")) {
        node.value = join(scratchFolder(), "hosts.txt");
        writeFileSync(node.value, "tracker.example\n");
      }
    },
  });
}

async function faultsOfConfig(document) {
  supplySecrets(document);
  const { warnings, skippedRules } = await profileOf(await loadYaml(String(document)), { isGateway: true });
  // The product ignores other sections in silence, since a Triggerfish file has many.
  const unknown = Object.keys(document.toJS()).filter((key) => !SECTIONS.includes(key));
  return [
    ...unknown.map((key) => `${key} is not a section of ours`),
    ...warnings.filter(({ message }) => /\bignored\b/.test(message)).map(({ key, message }) => `${key} ${message}`),
    // A rule that the web tools skip as another tool's still applies to that tool.
    ...skippedRules.filter(({ why }) => !/other tools/.test(why)).map(({ name, why }) => `${name} is skipped: ${why}`),
  ];
}

/** Another program's file has none of our sections, and opens with a comment that says whose it is. */
async function faultsOfYaml(source) {
  const documents = parseAllDocuments(source);
  const errors = documents.flatMap((document) => document.errors);
  if (errors.length > 0) throw errors[0];
  const isForeign = source.startsWith("#") && !SECTIONS.some((key) => documents[0].has(key));
  return isForeign ? [] : faultsOfConfig(documents[0]);
}

async function faultsOf(...pages) {
  const faults = [];
  for (const { lang, value, place } of pages.flatMap((page) => page.blocks("yaml", "json"))) {
    try {
      if (lang === "json") JSON.parse(value);
      else faults.push(...(await faultsOfYaml(value)).map((fault) => `${place}: ${fault}`));
    } catch (error) {
      faults.push(`${place}: ${error.message}`);
    }
  }
  return faults;
}

test("each JSON block parses, and each config loads with nothing in it ignored", async () => {
  expect(await faultsOf(...PAGES)).toEqual([]);
});

test.each([
  ["json", '{ "a": 1, }', /JSON/],
  ["yaml", "web: { fetch: { timout: 5 } }", /timout/],
  ["yml", "web: {}\ncallers: {}", /callers is not a section/],
  ["yaml", "fetch: { timeout: 5 }", /fetch: belongs under web/],
  ["yaml", "policy:\n  web: { fetch: { timeout: 5 } }", /policy\.web .*ignored/],
  ["yaml", "# triggerfish.yaml\nweb: { search: { api_key: file:key, provider: bing } }", /provider/],
  ["yaml", "mcp_servers: { files: { command: npx, classification: SECRET } }", /classification/],
  ["yaml", "policy: { rules: [{ hook: PRE_OUTPUT, action: BLOCK }] }", /skipped/],
  ["yaml", "# Another program's file\na: [1", /end with a \]/],
])("the check finds the fault in the %s block %j", async (language, code, fault) => {
  expect((await faultsOf(pageWith(language, code))).join("\n")).toMatch(fault);
});
