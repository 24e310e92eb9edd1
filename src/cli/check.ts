import type { Level } from "../core/labels.js";
import { checkCall } from "../runtime/check.js";
import type { DryStep } from "../runtime/dry-run.js";
import { type CommonOptions, readConfig, sessionWarnings, warn } from "./context.js";
import { type Colour, EXIT, note, paint, printJson, printPainted, UsageError } from "./output.js";

interface CheckOptions extends CommonOptions {
  query?: string;
  taint?: Level;
}

const COLOURS: Partial<Record<DryStep["outcome"], Colour>> = { pass: "green", block: "red", depends: "dim" };

function nameOf({ rule, line }: DryStep): string {
  return line === undefined ? rule : `${rule} (line ${line})`;
}

export async function check(url: string | undefined, options: CheckOptions): Promise<number> {
  if ((url === undefined) === (options.query === undefined))
    throw new UsageError("check takes either a URL or --query WORDS.");
  const { steps, taint, isNewSession, warnings } = await checkCall(await readConfig(options), { ...options, url });
  warnings.push(...sessionWarnings(options.session));
  for (const warning of warnings) warn(warning);
  if (isNewSession)
    note(`There is no session ${options.session} yet, so it is judged as a new one, at ${taint}.`, "yellow");
  const block = steps.find(({ outcome }) => outcome === "block");
  const approval = steps.find(({ outcome }) => outcome === "approval");
  if (options.json) {
    const verdict = block ? "blocked" : approval ? "needs_approval" : "allowed";
    await printJson({ verdict, rule: (block ?? approval)?.rule, taint, steps, warnings });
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
