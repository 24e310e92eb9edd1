import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/world.js";
import { PAGES, pageWith, ROOT } from "./pages.js";

// Without the browser's globals, such as `name` and `prompt`, which would pass for an example's own variables.
const TARGET = "--module nodenext --lib esnext --types node".split(" ");
const FLAGS = [...TARGET, ..."--noEmit --strict --skipLibCheck --checkJs --pretty false".split(" ")];
/** JavaScript cannot annotate its parameters, and the errors from 7000 to 7099 ask for that. */
const WANTS_ANNOTATION = /\.mjs\(.*error TS70\d\d/;

/** Compiles each block as a module of a project that has the built package and our own dependencies installed. */
function typeErrors(blocks) {
  const folder = scratchFolder();
  const project = join(folder, "project");
  mkdirSync(join(project, "node_modules"), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
  symlinkSync(ROOT, join(project, "node_modules/triggerfish-web"), "junction");
  const files = blocks.map(({ lang, value }, index) => {
    writeFileSync(join(project, `${index}.m${lang}`), value);
    return `${index}.m${lang}`;
  });
  const compiler = join(ROOT, "node_modules/typescript/bin/tsc");
  const { stdout, stderr } = spawnSync(process.execPath, [compiler, ...FLAGS, ...files], { cwd: project });
  return `${stdout}${stderr}`
    .split(/\n(?! )/)
    .filter((error) => error && !WANTS_ANNOTATION.test(error))
    .map((error) => error.replace(/^(\d+)\.m[jt]s/, (_file, index) => blocks[index].place));
}

// The faulty samples share the run, since the compiler's start is most of its time.
test("each TypeScript and JavaScript block type-checks, and faulty ones do not", () => {
  const samples = [
    pageWith("ts", 'import { createTools } from "triggerfish-web";'),
    pageWith("js", 'import { extract } from "triggerfish-web";\nawait extract("", { format: "pdf" });'),
    pageWith("typescript", "await session.taint();"),
  ];
  const errors = typeErrors([...PAGES, ...samples].flatMap((page) => page.blocks("ts", "js")));
  const isOfSample = (error) => error.startsWith(samples[0].path);
  expect(errors.filter((error) => !isOfSample(error))).toEqual([]);
  expect(errors.filter(isOfSample)).toEqual(
    ["createTools", '"pdf"', "'session'"].map((name) => expect.stringContaining(name)),
  );
});
