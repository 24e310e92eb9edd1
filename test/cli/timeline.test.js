import { expect, test } from "vitest";
import { Timeline } from "../../src/cli/timeline.ts";
import { postRule, preRule, withRules } from "../support/policy.js";

const fail = () => Promise.reject(new Error("It broke."));
const ofNotes = [{ tool_name: "notes" }];

test.each([
  ["sent", "failed", [], fail],
  ["sent", "had its result withheld", [postRule("BLOCK", ofNotes)]],
  ["refused", "was not called", [preRule("BLOCK", ofNotes)]],
])("a guarded tool's arguments show as %s if it %s", async (verb, _name, rules, run = () => "Saved") => {
  const { session, store, audit } = await withRules(rules);
  await session.guard({ name: "notes", classification: "PUBLIC" }, run)({ line: "budget" });
  const [record] = await audit();
  const [, event] = new Timeline(await store.session(session.id), []).linesOf(record);
  expect(event.trim().split(/ +/)).toEqual([verb, 'line="budget"']);
});

test("a search shows its words and where they went, and kept text cannot steer a terminal", async () => {
  const { session, store, audit, search } = await withRules([]);
  await search("pumps", { read: 1 });
  const lines = new Timeline(await store.session(session.id), []).linesOf((await audit())[0], "a\x1b[2J\rb\u2028c");
  expect(lines.slice(1, 4).map((line) => line.trim())).toEqual([
    'sent     "pumps" to the search provider',
    "sent     https://docs.test/drip (200)",
    "read     https://docs.test/drip",
  ]);
  expect(lines.slice(-3)).toEqual([expect.stringMatching(/^ {4}\| a[ -~]*$/), "    | b", "    | c"]);
});
