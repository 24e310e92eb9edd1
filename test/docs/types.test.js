import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/world.js";
import { PAGES, pageWith, parsePage, ROOT } from "./pages.js";

// Without the browser's globals, such as `name` and `prompt`, which would pass for an example's own variables.
const TARGET = "--module nodenext --lib esnext --types node".split(" ");
const FLAGS = [...TARGET, ..."--noEmit --strict --skipLibCheck --checkJs --pretty false".split(" ")];
/**
 * JavaScript can neither annotate a parameter (errors 7000 to 7099) nor declare a value that the reader supplies, such
 * as `model` in `{ model, tools }` (18004).
 */
const ONLY_FOR_TYPESCRIPT = /\.mjs\(.*error TS(?:70\d\d|18004)/;

/** What a short example may use without making it first. */
const GIVEN = `declare const web: import("triggerfish-web").WebTools;
declare const session: import("triggerfish-web").Session;
declare const prompt: string;
declare const text: string;`;

/** Each name that a block imports, with a statement that imports it alone. */
const importsOf = ({ value }) =>
  [...value.matchAll(/^import \{([^}]*)\} from (".*")/gm)].flatMap(([, list, from]) =>
    list.match(/\w[\w ]*\w|\w/g).map((item) => [item.split(" ").at(-1), `import { ${item} } from ${from};`]),
  );

/** A page's blocks, each with the imports of those above it. They go last, so that the block's lines keep their numbers. */
const examplesOf = (page) =>
  page.blocks("ts", "js").map((block, index, blocks) => {
    const inherited = new Map(blocks.slice(0, index).flatMap(importsOf));
    for (const [name] of importsOf(block)) inherited.delete(name);
    return { ...block, value: [block.value, ...inherited.values()].join("\n") };
  });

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
  writeFileSync(join(project, "given.d.ts"), GIVEN);
  const compiler = join(ROOT, "node_modules/typescript/bin/tsc");
  const { stdout, stderr } = spawnSync(process.execPath, [compiler, ...FLAGS, "given.d.ts", ...files], {
    cwd: project,
  });
  return `${stdout}${stderr}`
    .split(/\n(?! )/)
    .filter((error) => error && !ONLY_FOR_TYPESCRIPT.test(error))
    .map((error) => error.replace(/^(\d+)\.m[jt]s/, (_file, index) => blocks[index].place));
}

// The faulty samples share the run, since the compiler's start is most of its time.
test("each TypeScript and JavaScript block type-checks, and faulty ones do not", () => {
  const samples = [
    pageWith("ts", 'import { createTools } from "triggerfish-web";'),
    pageWith("js", 'import { extract } from "triggerfish-web";\nawait extract("", { format: "pdf" });'),
    pageWith("typescript", "await loadConfig();"),
    pageWith("javascript", "await session.fetch({ link: text });"),
    parsePage("docs/sample.md", '~~~js\nimport { extract } from "triggerfish-web";\n~~~\n~~~js\nextract(1);\n~~~'),
  ];
  const errors = typeErrors([...PAGES, ...samples].flatMap(examplesOf));
  const isOfSample = (error) => error.startsWith(samples[0].path);
  expect(errors.filter((error) => !isOfSample(error))).toEqual([]);
  for (const fault of ["createTools", '"pdf"', "'loadConfig'", "'link'", "'number'"])
    expect(errors.filter(isOfSample)).toContainEqual(expect.stringContaining(fault));
});
