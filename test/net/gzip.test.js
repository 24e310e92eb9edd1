import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { plain } from "../support/servers.js";
import { setup } from "../support/world.js";

const lines = (count) => Array.from({ length: count }, (_, n) => `Line ${n} of the watering log.\n`).join("");

/** Returns a function that fetches the given bytes, sent as gzip. */
async function fetcher(limits) {
  const routes = {};
  const { session } = await setup({ routes, config: { web: { fetch: { max_content_length: 1e7, ...limits } } } });
  return (...pieces) => {
    routes["/"] = plain(Buffer.concat(pieces.map((piece) => Buffer.from(piece))), { "content-encoding": "gzip" });
    return session.fetch({ url: "http://site.test/" });
  };
}

/** With extra data, a file name and a comment in its header. */
function withNotes(member) {
  const header = Buffer.from(member.subarray(0, 10)).fill(4 | 8 | 16, 3, 4);
  return Buffer.concat([header, Buffer.from("\x02\0\0\0log.txt\0a note\0"), member.subarray(10)]);
}

test("gzip is read whole, whatever follows it", async () => {
  const fetch = await fetcher();
  const trailing = fc.oneof(fc.constantFrom("\n", "\r\n", "\0\0", "<!-- cached -->"), fc.string({ minLength: 1 }));
  const members = fc.array(fc.tuple(fc.constantFrom(1, 40, 9000), fc.boolean()), { minLength: 1, maxLength: 2 });
  const property = fc.asyncProperty(members, trailing, async (shapes, after) => {
    const zipped = shapes.map(([count, hasNotes]) => (hasNotes ? withNotes : Buffer.from)(gzipSync(lines(count))));
    const { data } = await fetch(...zipped, after);
    expect([data.content === shapes.map(([count]) => lines(count)).join(""), data.warnings]).toEqual([true, []]);
  });
  await fc.assert(property, { seed: 3, numRuns: 30 });
});

test("a second member that is cut short is still flagged", async () => {
  const { data } = await (await fetcher())(gzipSync(lines(40)), gzipSync(lines(9000)).subarray(0, 5000));
  expect(data.warnings).toMatchObject([{ code: "truncated" }]);
});

test("trailing bytes are no way past the limit", async () => {
  const result = await (await fetcher({ max_bytes: 500 }))(gzipSync(lines(40)), "<!-- cached -->");
  expect(result.error.code).toBe("too_large");
});

test("a crowd of tiny members before trailing bytes is read as far as it goes, and flagged", async () => {
  const { data } = await (await fetcher())(Buffer.concat(Array(150_000).fill(gzipSync("a"))), "junk");
  expect(data).toMatchObject({ content: expect.stringMatching(/^a{1000}/), warnings: [{ code: "truncated" }] });
});
