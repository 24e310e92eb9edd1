// The built package with a part taken away, and inside an app that esbuild has bundled.
import { spawn } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { docx, paragraph, run as textRun } from "../extract/make-office.js";
import { makePdf } from "../extract/make-pdf.js";
import { command, PACKAGE, watch } from "../support/cli.js";
import { article, router, send } from "../support/servers.js";
import { PUBLIC_ADDRESS, scratchFolder, serve } from "../support/world.js";

if (!process.env.SEALED_NET) throw new Error("These tests use real sockets. Run them with npm run test:system.");

const MODULES = join(import.meta.dirname, "../../node_modules");
const ROUTES = {
  "/page": article("Drip lines"),
  "/a.pdf": send(makePdf([["Rinse the filter every fortnight."]]), { "content-type": "application/pdf" }),
  "/a.docx": send(docx(paragraph(textRun("Flush the lines."))), { "content-type": "application/octet-stream" }),
};

/** It has no top-level await, so that it can be bundled as CommonJS. */
const APP = `
import { createWebTools } from "triggerfish-web";
createWebTools().then(async (web) => {
  console.log("Started.");
  const session = await web.createSession();
  for (const path of process.argv.slice(2)) console.log((await session.fetch({ url: "http://www.example.org" + path })).text);
  await web.close();
});`;

/** A project with a copy of the package and of `copied`, which a test may damage, and links to its other dependencies. */
function newProject(...copied) {
  const folder = scratchFolder();
  const inModules = (...path) => join(folder, "node_modules", ...path);
  for (const path of ["package.json", "data", "dist/bundle", "dist/cli/main.js"])
    cpSync(join(PACKAGE, path), inModules("triggerfish-web", path), { recursive: true });
  const { dependencies } = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
  for (const name of new Set([...Object.keys(dependencies), ...copied])) {
    mkdirSync(dirname(inModules(name)), { recursive: true });
    if (copied.includes(name)) cpSync(join(MODULES, name), inModules(name), { recursive: true });
    else symlinkSync(join(MODULES, name), inModules(name));
  }
  writeFileSync(join(folder, "app.mjs"), APP);
  return { folder, inModules, app: join(folder, "app.mjs") };
}

async function run(...args) {
  const { env, home } = command();
  const site = await serve(router(ROUTES), { host: PUBLIC_ADDRESS, port: 80 });
  return watch(spawn(process.execPath, args, { env, cwd: home })).done.finally(site.close);
}

describe.each([
  ["esm", "bundle.mjs"],
  ["cjs", "bundle.cjs"],
])("an app that is bundled as %s", (format, name) => {
  async function bundle(app, folder, external) {
    const outfile = join(folder, name);
    await build({ entryPoints: [app], bundle: true, platform: "node", format, outfile, external, logLevel: "error" });
    return outfile;
  }

  test.each([[[]], [["triggerfish-web"]]])(
    "works where the package is installed, with external: %j",
    async (external) => {
      const { app, folder } = newProject();
      const { stdout, stderr } = await run(await bundle(app, join(folder, "out"), external), ...Object.keys(ROUTES));
      expect(stdout, stderr).toMatch(/deliver water slowly.*Rinse the filter.*Flush the lines/s);
    },
  );

  test("does not start without the package, and names the setting", async () => {
    expect(await run(await bundle(newProject().app, scratchFolder()), "/page")).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(
        /^Error: triggerfish-web cannot find its own files.*external: \["triggerfish-web"\]/m,
      ),
    });
  });

  test("does not start beside another version of the package", async () => {
    const { app, folder, inModules } = newProject();
    const bundled = await bundle(app, folder);
    const manifest = inModules("triggerfish-web/package.json");
    writeFileSync(manifest, readFileSync(manifest, "utf8").replace(/"version": ".*"/, '"version": "99.0.0"'));
    expect(await run(bundled)).toMatchObject({
      stdout: "",
      stderr: expect.stringMatching(/files of 99\.0\.0.*external/),
    });
  });
});

const remove = (path) => rmSync(path, { recursive: true });
const empty = (path) => writeFileSync(path, "");
const halve = (path) => writeFileSync(path, readFileSync(path).subarray(0, readFileSync(path).length / 2));

test.each(["data/content-model.bin", "dist/bundle/worker.js"])("without %s, nothing starts", async (path) => {
  const { app, inModules } = newProject();
  remove(inModules("triggerfish-web", path));
  const line = `Error: The installation of triggerfish-web lacks ${path}. Install the package again.\n`;
  expect(await run(app, "/page")).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(line) });
  const main = inModules("triggerfish-web/dist/cli/main.js");
  expect(await run(main, "mcp")).toMatchObject({ status: 1, stdout: "", stderr: line });
});

test.each([
  ["triggerfish-web/data/content-model.bin", halve, "/page"],
  ["triggerfish-web/dist/bundle/worker.js", halve, "/a.pdf"],
  ["triggerfish-web/dist/bundle/worker.js", empty, "/a.pdf"],
  ["@mozilla/readability", remove, "/page"],
  ["html-encoding-sniffer", remove, "/page"],
  ["@embedpdf/pdfium", remove, "/a.pdf"],
  ["@embedpdf/pdfium/dist/pdfium.wasm", halve, "/a.pdf"],
  ["@firecrawl/anydoc-wasm", remove, "/a.docx"],
  ["@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm", halve, "/a.docx"],
])("the model is told that the installation is at fault: %s, %o", async (path, damage, page) => {
  const { app, inModules } = newProject(...(path.endsWith(".wasm") ? [path.split("/", 2).join("/")] : []));
  damage(inModules(path));
  const { stdout, stderr } = await run(app, page);
  expect(stdout, stderr).toMatch(/^Started\.\nError \(internal_error\): .*installation, so tell the user\.\n$/);
  expect(stdout).not.toMatch(/another source/i);
});

test("a platform with no SQLite binary is named, with what to do", async () => {
  const { inModules } = newProject("libsql", "@neon-rs/load", "detect-libc");
  const fetchPage = () => run(inModules("triggerfish-web/dist/cli/main.js"), "fetch", "http://www.example.org/page");
  // Only the driver's choice of binary is what Windows on Arm would give. It then looks for a package that nobody has.
  writeFileSync(inModules("@neon-rs/load/dist/index.js"), 'exports.currentTarget = () => "win32-arm64-msvc";');
  expect(await fetchPage()).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(
      /^Error: .*no SQLite binary.*win32-arm64-msvc.*x64 build of Node.*PostgreSQL URL\.\n$/,
    ),
  });
  remove(inModules("libsql"));
  expect((await fetchPage()).stderr).toMatch(
    /^Error: .*lacks a package \(Cannot find module 'libsql'\)\. Install it again\.\n$/,
  );
});
