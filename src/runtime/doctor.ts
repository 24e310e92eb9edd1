import type { Profile } from "../config/profile.js";
import { messageOf } from "../core/errors.js";
import { describeStore, isPostgres, openStore } from "../store/open.js";
import { SealError } from "../store/seal.js";
import { checkNetwork, type Finding } from "./doctor-network.js";
import { checkSearch } from "./doctor-search.js";

const MIN_KEY_CHARS = 32;

function checkRules({ skippedRules, policy }: Profile, forServers: ReadonlySet<string>): Finding {
  const others = skippedRules.filter(({ name }) => !forServers.has(name));
  const skipped = others.map(
    ({ name, line, why }) => `${name}${line ? ` (line ${line})` : ""} is skipped for the web tools: ${why}`,
  );
  const remedies = [
    skipped.length > 0 &&
      "A rule for other tools holds for them under mcp --gateway and session.guard. Correct any that is meant for the web tools.",
    policy.reportOnly && "Remove policy.mode: report to enforce the rules.",
  ].filter(Boolean);
  const counted = `Rules ${policy.reportOnly ? "only reported, not enforced" : "in force"}: ${policy.rules.length + skippedRules.length - others.length}.`;
  const detail = [counted, ...skipped].join("\n");
  return remedies.length > 0 ? { status: "warning", detail, remedy: remedies.join(" ") } : { status: "ok", detail };
}

async function checkStore(location: string, audit: Profile["audit"]): Promise<Finding> {
  try {
    const store = await openStore(location, audit);
    await store.probe().finally(() => store.close());
    const detail = `${describeStore(location)} can be written.`;
    if (!audit.key) return { status: "ok", detail };
    if (audit.key.length >= MIN_KEY_CHARS) return { status: "ok", detail: `${detail} Records are sealed.` };
    const remedy = `Use a random web.audit.key of at least ${MIN_KEY_CHARS} characters, as from "openssl rand -hex 32".`;
    return { status: "warning", detail: `${detail} Whoever reads a seal could guess so short a key.`, remedy };
  } catch (error) {
    return { status: "failed", detail: messageOf(error), remedy: remedyForStore(location, error) };
  }
}

function remedyForStore(location: string, error: unknown): string {
  if ((error as Error).cause instanceof SealError) return 'Check web.audit.key, and run "audit verify".';
  return isPostgres(location)
    ? "Check that the server is up, the host, database, login and sslmode in web.store, and the role's rights."
    : `Make ${location} and its folder writable, or set web.store to another file.`;
}

async function checkRendering(setting: string | undefined): Promise<Finding> {
  if (setting === undefined) {
    const remedy = "To read pages that need JavaScript, install Chromium or Chrome and set web.fetch.browser to auto.";
    return { status: "skipped", detail: "No browser is configured.", remedy };
  }
  try {
    const { path, version } = await (await import("../browser/launch.js")).checkBrowser(setting);
    return { status: "ok", detail: `${path} starts (version ${version}).` };
  } catch (error) {
    return { status: "failed", detail: "The browser cannot be used.", remedy: messageOf(error) };
  }
}

/** Tries everything that the profile relies on. `forServers` names the rules that cover a tool of the gateway. */
export async function examine(
  profile: Profile & { store: string },
  forServers: ReadonlySet<string> = new Set(),
): Promise<Record<string, Finding>> {
  const [store, key, network, browser] = await Promise.all([
    checkStore(profile.store, profile.audit),
    checkSearch(profile),
    checkNetwork(profile),
    checkRendering(profile.fetch.browser),
  ]);
  const findings = { rules: checkRules(profile, forServers), store, key, ...network, browser };
  // A server's error may quote the key that it was sent.
  for (const finding of Object.values(findings)) {
    finding.detail = profile.policy.secrets.scrub(finding.detail);
    finding.remedy &&= profile.policy.secrets.scrub(finding.remedy);
  }
  return findings;
}
