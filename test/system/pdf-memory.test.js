import { constants, deflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
import { extract } from "../../src/extract/index.ts";
import { makePdf } from "../extract/make-pdf.js";

const MEBIBYTE = 2 ** 20;

test("a PDF that swells past the limit says so, its memory is given back, and the next file is read", async () => {
  const block = deflateRawSync(Buffer.alloc(4 * MEBIBYTE, " "), { finishFlush: constants.Z_FULL_FLUSH });
  const bomb = makePdf([`\x78\x9c${block.toString("latin1").repeat(150)}`], { stream: "/Filter /FlateDecode" });
  const before = process.memoryUsage.rss();
  await expect(extract(bomb)).rejects.toMatchObject({ code: "too_large" });
  await expect.poll(() => process.memoryUsage.rss() - before, { timeout: 10_000 }).toBeLessThan(150 * MEBIBYTE);
  expect((await extract(makePdf([["Next."]]))).content).toContain("Next.");
});
