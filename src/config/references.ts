import { codeOf, messageOf } from "../core/errors.js";
import { expandPath, readText } from "./files.js";

const REFERENCE = /^(env|file|secret):(?!\/\/)(.+)$/is;
const SHELL_VARIABLE = /^\$(?:\{(\w+)\}|([A-Z]+(?:_[A-Z\d]+)+))$/;

export function isReference(value: string): boolean {
  return REFERENCE.test(value) || SHELL_VARIABLE.test(value);
}

/** Splits a header's value into a scheme or a cookie's name, if a reference follows one, and the rest. */
export function splitHeader(value: string): [prefix: string, rest: string] {
  const [, prefix = "", rest = value] = /^([\w.-]+(?: +|=))(.+)$/.exec(value) ?? [];
  return isReference(rest) ? [prefix, rest] : ["", value];
}

/** What follows `env:`, `file:` or `secret:`, if the value is a reference of that kind. */
export function referenceTo(kind: "env" | "file" | "secret", value: string): string | undefined {
  const [, written, name] = REFERENCE.exec(value) ?? [];
  return written?.toLowerCase() === kind ? name?.trim() : undefined;
}

/** Under the service and key that Triggerfish stores its secrets by. */
async function readKeychain(key: string): Promise<string> {
  const [program, args] =
    process.platform === "darwin"
      ? ["security", ["find-generic-password", "-s", "triggerfish", "-a", key, "-w"]]
      : ["secret-tool", ["lookup", "service", "triggerfish", "key", key]];
  const { execFile } = await import("node:child_process");
  return new Promise((resolve, reject) => {
    execFile(program, args, { timeout: 30_000 }, (error, output) => {
      if (!error) return resolve(output);
      const cause = codeOf(error) === "ENOENT" ? `${program} is not installed` : `${program} did not find it`;
      reject(
        new Error(
          `the secret "${key}" cannot be read from the keychain: ${cause}. Store it there, or use env:NAME or file:PATH`,
        ),
      );
    });
  });
}

async function readReference(kind: string, name: string, folder: string | undefined): Promise<string> {
  if (kind === "secret") return readKeychain(name);
  if (kind === "file") {
    return readText(expandPath(name, folder)).catch((error: unknown) => {
      throw new Error(`the file cannot be read: ${messageOf(error)}`);
    });
  }
  const value = process.env[name];
  if (value === undefined) throw new Error(`the environment variable ${name} is not set`);
  return value;
}

/** The value of `env:NAME`, `file:PATH` (from `folder`) or `secret:KEY`. Anything else stands for itself. */
export async function resolveReference(value: string, folder: string | undefined): Promise<string> {
  const variable = SHELL_VARIABLE.exec(value);
  if (variable) throw new Error(`variables are not expanded; write env:${variable[1] ?? variable[2]}`);
  const [, kind, name] = REFERENCE.exec(value) ?? [];
  if (!kind || !name) return value;
  const resolved = (await readReference(kind.toLowerCase(), name.trim(), folder)).trim();
  if (resolved === "") throw new Error(`${value} is empty`);
  return resolved;
}
