import { expect, test } from "vitest";
import { asToolError, messageOf } from "../../src/core/errors.ts";

test.each([
  ["a.b is not a function. (In 'a.b({\n  key: 1\n})', 'a.b' is undefined)", "a.b is not a function"],
  ["undefined is not an object (evaluating 'a.b.c')", "undefined is not an object"],
  ["undefined is not a function (near '...of a) {...')", "undefined is not a function"],
])("the source code that Bun quotes in %j is left out", (said, kept) => {
  expect(messageOf(new TypeError(said))).toBe(kept);
  expect(messageOf(new Error(said))).toBe(said);
});

test("an unforeseen error is blamed on the tools and not the page, and gives only its first line", () => {
  expect(asToolError(new Error("Cannot find module 'a'\nRequire stack:\n- /app/b.js"))).toMatchObject({
    code: "internal_error",
    message: expect.stringMatching(/^The call failed unexpectedly \(Cannot find module 'a'\)\. .*tell the user\.$/),
  });
});
