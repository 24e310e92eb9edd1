import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkTypes, newProject, npm, packageIn, ROOT, run, VITEST } from "./project.js";

/** Each version of the SDK, with the version of the provider that goes with it. */
const PROVIDER_OF = { 6: 2, 7: 3 };

const CONTEXT_IN_7 = `
import { generateText, tool } from "ai";
import { guardTools } from "triggerfish-web/ai-sdk";
import { z } from "zod";
declare const session: import("triggerfish-web").Session;
const look = tool({ inputSchema: z.object({}), contextSchema: z.object({ user: z.number() }), execute: () => "" });
const tools = guardTools(session, { look }, { look: { classification: "PUBLIC" } });
const { staticToolResults } = await generateText({ model: "m", prompt: "", tools, toolsContext: { look: { user: 7 } } });
staticToolResults[0].output.data satisfies string | undefined;
// @ts-expect-error
await generateText({ model: "m", prompt: "", tools, toolsContext: { look: { user: "Ada" } } });`;

/** The examples of the manual that use the SDK, as TypeScript. */
function documentedPrograms() {
  const read = (path) => readFileSync(join(ROOT, path), "utf8");
  const blocks = read("docs/agents.md").match(/(?<=^```[jt]s\n).*?(?=^```)/gms) ?? [];
  const inManual = blocks.filter((block) => block.includes('from "ai"'));
  assert.notEqual(inManual.length, 0, "docs/agents.md has no example of the AI SDK");
  const programs = [read("examples/ai-sdk.js"), ...inManual];
  return Object.fromEntries(programs.map((source, index) => [`example-${index}.mts`, source]));
}

/** In a project with its own copy of the SDK, no other is installed, the examples type-check, and the tools' tests pass. */
export async function checkAiSdk(tarball, version) {
  const sdk = [`ai@${version}`, `@ai-sdk/openai-compatible@${PROVIDER_OF[version]}`];
  const project = await newProject(`ai-${version}`, [tarball, "@types/node@20", ...sdk]);
  const copies = JSON.parse(await npm(project, "query", "#ai"));
  assert.deepEqual(
    copies.map((copy) => Number.parseInt(copy.version, 10)),
    [version],
  );
  await checkTypes(
    project,
    { ...documentedPrograms(), ...(version === 7 && { "context.mts": CONTEXT_IN_7 }) },
    "--skipLibCheck",
  );
  // `npm test` runs them with version 6.
  if (version === 6) return;
  const env = { ...process.env, TESTED_PROJECT: project, TESTED_PACKAGE: packageIn(project) };
  await run(VITEST, ["run", "--root", ROOT, "--config", join(import.meta.dirname, "vitest.config.js")], { env });
}
