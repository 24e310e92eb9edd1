import { defaultStorePath } from "../config/files.js";
import { findConfig } from "../config/load.js";
import { ConfigError } from "../config/problems.js";
import { resolveSettings, type Settings } from "../config/settings.js";
import { messageOf } from "../errors.js";
import { describeStore, openStore } from "../store/open.js";
import type { CommonOptions } from "./context.js";
import { checkNetwork, checkSearch, type Finding } from "./doctor-network.js";
import { type Colour, EXIT, paint, printJson, printPainted } from "./output.js";
import { readConfig } from "./read-config.js";

const CHECKS = ["config", "rules", "store", "key", "dns", "proxy", "browser"] as const;
const COLOURS: Record<Finding["status"], Colour> = { ok: "green", warning: "yellow", failed: "red", skipped: "dim" };
const INDENT = " ".repeat(18);

type Findings = Partial<Record<(typeof CHECKS)[number], Finding>>;

function checkRules({ skippedRules, policy }: Settings): Finding {
  const skipped = skippedRules.map(
    ({ name, line, why }) => `${name}${line ? ` (line ${line})` : ""} is skipped: ${why}`,
  );
  const remedies = [
    skipped.length > 0 && "Rules for other tools or hooks need nothing. Correct any that is meant for the web tools.",
    policy.reportOnly && "Remove policy.mode: report to enforce the rules.",
  ].filter(Boolean);
  const counted = `Rules ${policy.reportOnly ? "only reported, not enforced" : "in force"}: ${policy.rules.length}.`;
  const detail = [counted, ...skipped].join("\n");
  return remedies.length > 0 ? { status: "warning", detail, remedy: remedies.join(" ") } : { status: "ok", detail };
}

async function checkStore(location: string): Promise<Finding> {
  try {
    const store = await openStore(location);
    await store.probe().finally(() => store.close());
    return { status: "ok", detail: `${describeStore(location)} can be written.` };
  } catch (error) {
    const remedy = /^postgres(?:ql)?:/i.test(location)
      ? "Check that the server is up, and the host, database, user and password in web.store."
      : `Make ${location} and its folder writable, or set web.store to another file.`;
    return { status: "failed", detail: messageOf(error), remedy };
  }
}

async function checkRendering(setting: string | undefined): Promise<Finding> {
  if (setting === undefined) {
    const remedy = "To read pages that need JavaScript, install Chromium or Chrome and set web.fetch.browser to auto.";
    return { status: "skipped", detail: "No browser is configured.", remedy };
  }
  try {
    const { path, version } = await (await import("../render/browser.js")).checkBrowser(setting);
    return { status: "ok", detail: `${path} starts (version ${version}).` };
  } catch (error) {
    return { status: "failed", detail: "The browser cannot be used.", remedy: messageOf(error) };
  }
}

async function examine(options: CommonOptions): Promise<Findings> {
  let settings: Settings;
  try {
    settings = await resolveSettings(await readConfig(options));
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return { config: { status: "failed", detail: error.message, remedy: "Correct that, and run doctor again." } };
  }
  const file = findConfig(options.config);
  const [store, key, network, browser] = await Promise.all([
    checkStore(settings.store ?? defaultStorePath()),
    checkSearch(settings),
    checkNetwork(settings),
    checkRendering(settings.fetch.browser),
  ]);
  const detail = file ? `${file} is valid.` : "There is no config file, so the defaults apply.";
  const findings: Findings = {
    config: { status: "ok", detail },
    rules: checkRules(settings),
    store,
    key,
    ...network,
    browser,
  };
  // A server's error may quote what it was sent.
  for (const finding of Object.values(findings)) {
    finding.detail = settings.policy.secrets.scrub(finding.detail);
    finding.remedy &&= settings.policy.secrets.scrub(finding.remedy);
  }
  return findings;
}

function linesOf({ name, status, detail, remedy }: Finding & { name: string }): string[] {
  const [first, ...rest] = detail.split("\n");
  return [
    `${paint(status.padEnd(7), COLOURS[status])}  ${name.padEnd(7)}  ${paint(first ?? "")}`,
    ...rest.map((line) => INDENT + paint(line)),
    ...(remedy ? [INDENT + paint(remedy, status === "skipped" ? "dim" : "bold")] : []),
  ];
}

export async function doctor(options: CommonOptions): Promise<number> {
  const findings = await examine(options);
  const unchecked: Finding = { status: "skipped", detail: "Needs a valid config." };
  const checks = CHECKS.map((name) => ({ name, ...(findings[name] ?? unchecked) }));
  const failed = checks.filter(({ status }) => status === "failed").map(({ name }) => name);
  const ok = failed.length === 0;
  const summary = paint(ok ? "No check failed." : `Failed: ${failed.join(", ")}.`, "bold");
  await (options.json ? printJson({ ok, checks }) : printPainted([...checks.flatMap(linesOf), "", summary]));
  if (ok) return EXIT.done;
  return failed.includes("config") ? EXIT.usage : EXIT.failed;
}
