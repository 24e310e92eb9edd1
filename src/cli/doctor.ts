import { commandProfileOf } from "../runtime/config.js";
import { examine } from "../runtime/doctor.js";
import { checkClientStart } from "../runtime/doctor-client.js";
import { checkGateway } from "../runtime/doctor-gateway.js";
import type { Finding } from "../runtime/doctor-network.js";
import { checkSignOn } from "../runtime/doctor-sign-on.js";
import { ConfigError, describeNotice, findConfig, type Notice } from "../runtime/exports.js";
import { type CommonOptions, readConfig } from "./context.js";
import { type Colour, EXIT, paint, printJson, printPainted } from "./output.js";

interface DoctorOptions extends CommonOptions {
  gateway?: boolean;
}

const CHECKS = ["config", "rules", "store", "key", "dns", "proxy", "browser", "mcp"] as const;
const COLOURS: Record<Finding["status"], Colour> = { ok: "green", warning: "yellow", failed: "red", skipped: "dim" };
const INDENT = " ".repeat(18);

function configFinding(file: string | undefined, warnings: readonly Notice[]): Finding {
  const none = "There is no config file, so the defaults apply.";
  if (warnings.length === 0) return { status: "ok", detail: file ? `${file} is valid.` : none };
  const lead = file ? `${file} loads, but may not do what was meant.` : none;
  const lines = warnings.map(
    ({ line, key, message }) => (line ? `Line ${line}: ` : "") + describeNotice({ key, message }),
  );
  return { status: "warning", detail: [lead, ...lines].join("\n"), remedy: "Correct that, and run doctor again." };
}

async function findingsFor(
  options: DoctorOptions,
): Promise<{ findings: Record<string, Finding>; warnings: readonly Notice[] }> {
  try {
    const config = await readConfig(options);
    const profile = await commandProfileOf(config);
    const { warnings } = profile;
    const gateway = await checkGateway(config, profile, options.gateway === true);
    const oidc = await checkSignOn(profile);
    const findings = {
      config: configFinding(findConfig(options.config), warnings),
      ...(await examine(profile, gateway?.rulesInUse)),
      mcp: checkClientStart(config, profile, options.config),
      ...(oidc && { oidc }),
      ...(gateway && { gateway: gateway.finding }),
    };
    return { findings, warnings };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const config: Finding = { status: "failed", detail: error.message, remedy: "Correct that, and run doctor again." };
    return { findings: { config }, warnings: [] };
  }
}

function linesOf({ name, status, detail, remedy }: Finding & { name: string }): string[] {
  const [first, ...rest] = detail.split("\n");
  return [
    `${paint(status.padEnd(7), COLOURS[status])}  ${name.padEnd(7)}  ${paint(first ?? "")}`,
    ...rest.map((line) => INDENT + paint(line)),
    ...(remedy?.split("\n") ?? []).map((line) => INDENT + paint(line, status === "skipped" ? "dim" : "bold")),
  ];
}

export async function doctor(options: DoctorOptions): Promise<number> {
  const { findings, warnings } = await findingsFor(options);
  const unchecked: Finding = { status: "skipped", detail: "Needs a valid config." };
  const names = new Set([...CHECKS, ...Object.keys(findings), ...(options.gateway ? ["gateway"] : [])]);
  const checks = [...names].map((name) => ({ name, ...(findings[name] ?? unchecked) }));
  const failed = checks.filter(({ status }) => status === "failed").map(({ name }) => name);
  const ok = failed.length === 0;
  const summary = paint(ok ? "No check failed." : `Failed: ${failed.join(", ")}.`, "bold");
  await (options.json ? printJson({ ok, checks, warnings }) : printPainted([...checks.flatMap(linesOf), "", summary]));
  if (ok) return EXIT.done;
  return failed.includes("config") ? EXIT.usage : EXIT.failed;
}
