// Bundles what `tsc` wrote into what is published: dist/bundle, and the command in place. Node spends about a
// millisecond on each file that it imports, and most of a package's size on disk is files that never run.
// The other modules in dist stay for the benchmarks and for training.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join, posix, relative, resolve, sep } from "node:path";
import { build } from "rolldown";

const DIST = resolve("dist");
const INSTALLATION = join(DIST, "core/installation.js");
const manifest = JSON.parse(readFileSync("package.json", "utf8"));

const ENTRIES = {
  "bundle/index": "dist/index.js",
  "bundle/ai-sdk": "dist/agent/ai-sdk.js",
  "bundle/worker": "dist/runtime/worker.js",
  "cli/main": "dist/cli/main.js",
};

/** Each group is a module with all that it imports, less what an earlier group has. */
const GROUPS = [
  ["library", /dist[\\/]runtime[\\/](?:web-tools|exports)\.js$/],
  ["start", /dist[\\/]cli[\\/](?:program|calls|mcp)\.js$/],
  ["config", /dist[\\/]config[\\/](?:yaml|schema)\.js$/],
];

/** Our code loads these from node_modules, and all else is bundled. Zod is installed only for the type of the config. */
const INSTALLED = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }).filter(
  (name) => name !== "zod",
);

const isOurs = (id) => id.startsWith(DIST + sep);
const isInstalled = (id) => INSTALLED.some((name) => id === name || id.startsWith(`${name}/`));

/** Our modules find data and packages from where they lie, so each keeps its address, even in an app's own bundle. */
const keepModuleUrls = {
  name: "keep-module-urls",
  transform(code, id) {
    if (!isOurs(id) || id === INSTALLATION || !code.includes("import.meta.url")) return null;
    // Such a package would be there in the checkout, and missing for users.
    for (const [, name] of code.matchAll(/(?:require|\.url\))(?:\.resolve)?\("(?!node:)([\w@][^"]*)"/g))
      if (!isInstalled(name)) this.error(`${name} is loaded from node_modules, so it must be in dependencies.`);
    const path = relative(".", id).replaceAll(sep, posix.sep);
    const moved = code.replaceAll("import.meta.url", `fileOfPackage(${JSON.stringify(path)})`);
    return `${moved}\nimport { installedFile as fileOfPackage } from ${JSON.stringify(INSTALLATION)};`;
  },
  // Rolldown makes its own `require` for CommonJS packages. An app that is bundled as CommonJS has no `import.meta`.
  renderChunk: (code) => code.replace(/(createRequire[$\d]*\(import\.meta\.url)\)/g, "$1 ?? __filename)"),
};

const inlineVersion = {
  name: "inline-version",
  load: (id) => (id === join(DIST, "core/version.js") ? `export const VERSION = "${manifest.version}";` : null),
};

function licenceIn(folder) {
  const files = readdirSync(folder).filter((entry) => /^(?:licen[cs]e|notice)/i.test(entry));
  if (files.length > 0) return files.map((file) => readFileSync(join(folder, file), "utf8")).join("\n");
  // This one leaves out the notice that the other packages of its repository have.
  if (folder.endsWith(join("@ai-sdk", "provider-utils"))) return licenceIn("node_modules/ai");
  const section = /^#+ licen[cs]e\s+(.*copyright.*)/ims.exec(readFileSync(join(folder, "README.md"), "utf8"));
  if (!section) throw new Error(`${folder} has no licence to ship with its code.`);
  return section[1];
}

function noticeOf(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return `# ${name} ${version}\n\n${licenceIn(folder)}`;
}

const shipLicences = {
  name: "ship-licences",
  generateBundle(_options, bundle) {
    const ids = Object.values(bundle).flatMap((chunk) => chunk.moduleIds ?? []);
    const packages = ids.map((id) => /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0]);
    const notices = [...new Set(packages.filter(Boolean).sort().map(noticeOf))];
    this.emitFile({ type: "asset", fileName: "bundle/licences.txt", source: notices.join("\n\n") });
  },
};

const removeOldChunks = {
  name: "remove-old-chunks",
  renderStart: () => rmSync(join(DIST, "bundle"), { recursive: true, force: true }),
};

await build({
  input: ENTRIES,
  platform: "node",
  logLevel: "warn",
  // A bundled package's own imports are bundled with it: from disk, the MCP SDK's would add 30 ms to each start.
  // The PostgreSQL driver asks for pg-native only when told to use it.
  external: (id, importer) => id === "pg-native" || (isOurs(importer ?? "") && isInstalled(id)),
  plugins: [inlineVersion, keepModuleUrls, removeOldChunks, shipLicences],
  output: {
    dir: DIST,
    chunkFileNames: "bundle/[name].js",
    codeSplitting: { groups: GROUPS.map(([name, test]) => ({ name, test })) },
    // Names and lines stay, for stack traces and profiles.
    minify: "dce-only",
    comments: { jsdoc: false, annotation: false },
  },
});
