// The package is more than code: it has a model, a worker script, WebAssembly and a SQLite binary, all found on disk.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { codeOf, messageOf } from "./errors.js";
import { VERSION } from "./version.js";

export const WORKER_SCRIPT = "dist/bundle/worker.js";
const OWN_FILES = ["data/content-model.bin", WORKER_SCRIPT];
const IF_BUNDLED =
  'If your app is bundled, mark the package as external (in esbuild: external: ["triggerfish-web"]) and install it where the app runs.';

let manifest: URL | undefined;
let isWhole = false;

function findManifest(): URL {
  // An app that is bundled as CommonJS has no `import.meta.url`.
  const require = createRequire(import.meta.url ?? __filename);
  let path: string;
  try {
    path = require.resolve("triggerfish-web/package.json");
  } catch (cause) {
    throw new Error(`triggerfish-web cannot find its own files. ${IF_BUNDLED}`, { cause });
  }
  const { version } = require(path);
  if (version !== VERSION) throw new Error(`triggerfish-web ${VERSION} found the files of ${version}. ${IF_BUNDLED}`);
  return pathToFileURL(path);
}

/** A file of the installed package. A bundler may have moved this code out of it, so the package is found by name. */
export function installedFile(path: string): URL {
  manifest ??= findManifest();
  return new URL(path, manifest);
}

/** Throws unless the files that nearly every call needs are there. */
export function checkInstallation(): void {
  if (isWhole) return;
  const missing = OWN_FILES.find((path) => !existsSync(installedFile(path)));
  if (missing) throw new Error(`The installation of triggerfish-web lacks ${missing}. Install the package again.`);
  isWhole = true;
}

/** Says why the SQLite driver did not load. Its binary is an optional package, which only some platforms have. */
export function sqliteLoadError(cause: unknown): Error {
  const [fault] = messageOf(cause).split("\n", 1);
  const isDriverMissing = codeOf(cause) === "MODULE_NOT_FOUND" && !fault?.includes("@libsql/");
  const message = isDriverMissing
    ? `the installation of triggerfish-web lacks a package (${fault}). Install it again`
    : `libsql has no SQLite binary here that loads on ${process.platform} ${process.arch} (${fault}). Install again on this machine, with optional dependencies. On a platform that has none, such as Windows on Arm, use an x64 build of Node, or set web.store to a PostgreSQL URL`;
  return new Error(message, { cause });
}
