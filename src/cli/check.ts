import type { Level } from "../core/labels.js";
import { checkCall } from "../runtime/check.js";
import type { DryStep } from "../runtime/dry-run.js";
import { type CommonOptions, readConfig, sessionWarnings, warn } from "./context.js";
import { type Colour, EXIT, note, paint, printJson, printPainted, UsageError } from "./output.js";

interface CheckOptions extends CommonOptions {
  query?: string;
  tool?: string;
  args?: string;
  taint?: Level;
  exposed?: boolean;
  caller?: string;
  group?: string[];
}

const COLOURS: Partial<Record<DryStep["outcome"], Colour>> = { pass: "green", block: "red", depends: "dim" };

function nameOf({ rule, line }: DryStep): string {
  return line === undefined ? rule : `${rule} (line ${line})`;
}

export async function check(url: string | undefined, options: CheckOptions): Promise<number> {
  if ([url, options.query, options.tool].filter((given) => given !== undefined).length !== 1)
    throw new UsageError("check takes either a URL or --query WORDS, or else --tool NAME.");
  if (options.args !== undefined && options.tool === undefined) throw new UsageError("--args goes with --tool NAME.");
  if (options.group && options.caller === undefined) throw new UsageError("--group goes with --caller NAME.");
  const supposed = { ...options, url };
  const { steps, taint, exposed, isNewSession, warnings } = await checkCall(await readConfig(options), supposed);
  warnings.push(...sessionWarnings(options.session));
  for (const warning of warnings) warn(warning);
  if (isNewSession)
    note(`There is no session ${options.session} yet, so it is judged as a new one, at ${taint}.`, "yellow");
  const block = steps.find(({ outcome }) => outcome === "block");
  const approval = steps.find(({ outcome }) => outcome === "approval");
  if (options.json) {
    const verdict = block ? "blocked" : approval ? "needs_approval" : "allowed";
    await printJson({ verdict, rule: (block ?? approval)?.rule, taint, exposed, steps, warnings });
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
