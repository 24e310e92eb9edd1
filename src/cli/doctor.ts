import { commandProfileOf } from "../runtime/config.js";
import { examine } from "../runtime/doctor.js";
import type { Finding } from "../runtime/doctor-network.js";
import { ConfigError, findConfig } from "../runtime/exports.js";
import { type CommonOptions, readConfig } from "./context.js";
import { type Colour, EXIT, paint, printJson, printPainted } from "./output.js";

const CHECKS = ["config", "rules", "store", "key", "dns", "proxy", "browser"] as const;
const COLOURS: Record<Finding["status"], Colour> = { ok: "green", warning: "yellow", failed: "red", skipped: "dim" };
const INDENT = " ".repeat(18);

async function findingsFor(options: CommonOptions): Promise<Record<string, Finding>> {
  try {
    const profile = await commandProfileOf(await readConfig(options));
    const file = findConfig(options.config);
    const detail = file ? `${file} is valid.` : "There is no config file, so the defaults apply.";
    return { config: { status: "ok", detail }, ...(await examine(profile)) };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return { config: { status: "failed", detail: error.message, remedy: "Correct that, and run doctor again." } };
  }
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
  const findings = await findingsFor(options);
  const unchecked: Finding = { status: "skipped", detail: "Needs a valid config." };
  const checks = CHECKS.map((name) => ({ name, ...(findings[name] ?? unchecked) }));
  const failed = checks.filter(({ status }) => status === "failed").map(({ name }) => name);
  const ok = failed.length === 0;
  const summary = paint(ok ? "No check failed." : `Failed: ${failed.join(", ")}.`, "bold");
  await (options.json ? printJson({ ok, checks }) : printPainted([...checks.flatMap(linesOf), "", summary]));
  if (ok) return EXIT.done;
  return failed.includes("config") ? EXIT.usage : EXIT.failed;
}
