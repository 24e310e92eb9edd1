import { locate } from "../config/problems.js";
import { resolveSettings } from "../config/settings.js";
import type { Config } from "../config/types.js";
import type { Policy } from "../policy/decide.js";
import { type DomainPattern, hostOf } from "../policy/domains.js";
import { highest, type Level } from "../policy/levels.js";
import { readFetchArguments, readSearchArguments } from "../tools/arguments.js";
import { type DryStep, dryRun } from "../tools/dry-run.js";
import { knownMark } from "../tools/marks.js";
import { type CommonOptions, withStore } from "./context.js";
import { type Colour, EXIT, note, paint, printJson, printPainted, UsageError } from "./output.js";
import { readConfig } from "./read-config.js";

interface CheckOptions extends CommonOptions {
  query?: string;
  taint?: Level;
}

const COLOURS: Partial<Record<DryStep["outcome"], Colour>> = { pass: "green", block: "red", depends: "dim" };

async function sessionState(
  config: Config,
  id: string | undefined,
  url: URL | undefined,
): Promise<{ level: Level; known: boolean }> {
  if (id === undefined) return { level: "PUBLIC", known: false };
  return withStore(config, async (store) => {
    const session = await store.session(id);
    if (!session) note(`There is no session ${id} yet, so it is judged as a new one.`, "yellow");
    const marks = await store.marks(id, url ? [knownMark(url)] : []);
    return { level: session?.level ?? "PUBLIC", known: marks.size > 0 };
  });
}

/** The line of the pattern or key behind a fixed check, if the config has one. */
function lineOf(config: Config, policy: Policy, { rule, outcome }: DryStep, url: URL | undefined): number | undefined {
  const lists: Record<string, readonly DomainPattern[]> = {
    "web.domains.denylist": policy.denylist,
    "web.domains.allowlist": policy.allowlist,
    "web.domains.classifications": policy.classifications.map(({ pattern }) => pattern),
  };
  const index = url ? (lists[rule]?.findIndex((pattern) => pattern.matches(hostOf(url))) ?? -1) : -1;
  if (index >= 0) return locate(config, [...rule.split("."), index])?.line;
  return outcome === "block" && /^(?:web|policy)\./.test(rule) ? locate(config, rule.split("."))?.line : undefined;
}

function nameOf({ rule, line }: DryStep): string {
  return line === undefined ? rule : `${rule} (line ${line})`;
}

export async function check(typed: string | undefined, options: CheckOptions): Promise<number> {
  if ((typed === undefined) === (options.query === undefined))
    throw new UsageError("check takes either a URL or --query WORDS.");
  const config = await readConfig(options);
  const settings = await resolveSettings(config);
  const { policy } = settings;
  const parameters =
    typed === undefined
      ? readSearchArguments({ query: options.query }, settings.search)
      : readFetchArguments({ url: typed }, settings.fetch);
  const to = "url" in parameters ? { url: new URL(parameters.url) } : { query: parameters.query };
  const { level, known } = await sessionState(config, options.session, to.url);
  const taint = highest(level, options.taint ?? "PUBLIC");

  const steps = dryRun(settings, taint, to.url && policy.knownUrlsOnly ? { url: to.url, known } : to, parameters).map(
    (step) => ({
      ...step,
      line: step.line ?? lineOf(config, policy, step, to.url),
      detail: policy.secrets.scrub(step.detail),
    }),
  );
  const block = steps.find(({ outcome }) => outcome === "block");
  const approval = steps.find(({ outcome }) => outcome === "approval");
  if (options.json) {
    const verdict = block ? "blocked" : approval ? "needs_approval" : "allowed";
    await printJson({ verdict, rule: (block ?? approval)?.rule, taint, steps });
  } else {
    const width = Math.max(...steps.map((step) => nameOf(step).length));
    const lines = steps.map(
      (step) =>
        `${paint(step.outcome.padEnd(8), COLOURS[step.outcome] ?? "yellow")}  ${paint(`${nameOf(step).padEnd(width)}  ${step.detail}`)}`,
    );
    const verdict = block
      ? `Blocked by ${nameOf(block)}.`
      : approval
        ? `Needs approval under ${nameOf(approval)}.`
        : "Allowed.";
    await printPainted([...lines, "", paint(`${verdict} Nothing was sent.`, "bold")]);
  }
  return block ? EXIT.blocked : EXIT.done;
}
