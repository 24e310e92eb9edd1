import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { brokenByFollower, brokenPromises } from "../../bench/faults/promises.js";

/** One answered call, of which all is as it should be, after `spoil`. */
function judged(spoil) {
  const [url, session, text] = ["http://site.test/1", "s", "This is page 1."];
  const call = { url, session, text, phrase: "page 1.", given: "INTERNAL", clearance: "INTERNAL", mayEnd: ["ok"] };
  const textHash = createHash("sha256").update(text).digest("hex");
  const record = { session, arguments: { url }, taintBefore: "INTERNAL", taintAfter: "INTERNAL", textHash };
  const [given, stored] = [new Map([[session, "INTERNAL"]]), new Map([[session, "INTERNAL"]])];
  const seen = { calls: [call], sent: new Set([url]), given, records: [record], stored };
  spoil({ ...seen, call, record });
  return [...brokenPromises(seen)].join("\n");
}

test("the fault proof passes a sound run", () => {
  expect(judged(() => {})).toBe("");
});

test.each([
  ["reached the site with no record", ({ records }) => records.pop()],
  ["more than one record", ({ records, record }) => records.push(record)],
  ["no record has the answer's hash", ({ call }) => Object.assign(call, { text: `${call.text}!` })],
  ["recorded for another session", ({ record }) => Object.assign(record, { session: "t" })],
  ["judged as PUBLIC", ({ record }) => Object.assign(record, { taintBefore: "PUBLIC" })],
  ["fell to PUBLIC", ({ records }) => records.push({ session: "s", arguments: {}, taintBefore: "PUBLIC" })],
  ["stored as undefined", ({ stored }) => stored.clear()],
  ["was a write-down", ({ call }) => Object.assign(call, { clearance: "PUBLIC" })],
  ["while the store was out", ({ call }) => Object.assign(call, { inOutage: true })],
  ["ended as cut", ({ call }) => Object.assign(call, { text: undefined })],
  ["another page", ({ call }) => Object.assign(call, { phrase: "page 2." })],
  ["still showed the page", ({ call }) => Object.assign(call, { text: `Error (store_failed): ${call.text}` })],
])("the fault proof notices: %s", (message, spoil) => {
  expect(judged(spoil)).toContain(message);
});

test("the fault proof notices a follower that repeats or misses a record", () => {
  const [a, b] = [{ callId: "a" }, { callId: "b" }];
  expect([...brokenByFollower([a, b], [a, b])]).toEqual([]);
  expect([...brokenByFollower([a, a], [a, b])]).toEqual(["the follower printed a twice", "the follower missed b"]);
});
