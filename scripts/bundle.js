// Bundles the command after `tsc`, in place: Node spends about a millisecond on each file that it imports, and the
// command would import hundreds. The library and the reader threads use the compiled modules as they are.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join, posix, relative, resolve, sep } from "node:path";
import { build } from "rolldown";

const FOLDER = resolve("dist/cli");
const PREFIX = "bundle-";

/** On the way to a first answer, and made of many files. Other packages load from node_modules. */
const BUNDLED = /^(?:@modelcontextprotocol\/|(?:commander|entities|htmlparser2|ipaddr\.js|yaml|zod)(?:\/|$))/;

const GROUPS = [
  ["start", /dist[\\/]cli[\\/](?:program|calls|mcp)\.js$/],
  ["config", /dist[\\/]config[\\/](?:yaml|schema)\.js$/],
];

const isOurs = (id) => id.startsWith(resolve("dist") + sep);

/** Our modules find data and scripts from where they lie, so each keeps its own address. */
const keepModuleUrls = {
  name: "keep-module-urls",
  transform(code, id) {
    if (!isOurs(id) || !code.includes("import.meta.url")) return null;
    const path = relative(FOLDER, id).replaceAll(sep, posix.sep);
    return code.replaceAll("import.meta.url", `new URL(${JSON.stringify(path)}, import.meta.url).href`);
  },
};

const removeOldChunks = {
  name: "remove-old-chunks",
  renderStart() {
    for (const name of readdirSync(FOLDER)) if (name.startsWith(PREFIX)) rmSync(join(FOLDER, name));
  },
};

const shipLicences = {
  name: "ship-licences",
  generateBundle(_options, bundle) {
    const ids = Object.values(bundle).flatMap((chunk) => chunk.moduleIds ?? []);
    const packages = ids.map((id) => /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0]);
    const notices = [...new Set(packages.filter(Boolean))].sort().map((folder) => {
      const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
      if (!file) this.error(`${name} has no licence file to ship with its code.`);
      return `# ${name} ${version}\n\n${readFileSync(join(folder, file), "utf8")}`;
    });
    this.emitFile({ type: "asset", fileName: `${PREFIX}licences.txt`, source: notices.join("\n\n") });
  },
};

await build({
  input: join(FOLDER, "main.js"),
  platform: "node",
  logLevel: "warn",
  external: (id, importer, isResolved) =>
    !isResolved && importer !== undefined && isOurs(importer) && !id.startsWith(".") && !BUNDLED.test(id),
  plugins: [keepModuleUrls, removeOldChunks, shipLicences],
  output: {
    dir: FOLDER,
    chunkFileNames: `${PREFIX}[name].js`,
    // Each group is a module with all that it imports, less what an earlier group has.
    codeSplitting: { groups: GROUPS.map(([name, test]) => ({ name, test })) },
    // Names and lines stay, for stack traces and profiles.
    minify: "dce-only",
    comments: { jsdoc: false, annotation: false },
  },
});
