import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { ToolError } from "../../src/core/errors.ts";
import { createExtractor } from "../../src/extract/pool.ts";
import { stopClock } from "../support/clock.js";
import { makePdf } from "./make-pdf.js";

const PDF = makePdf([["Hello from a thread"]]);
const LINK = "/Annots [<< /Subtype /Link /Rect [0 0 9 9] /A << /S /URI /URI (https://a.test/x) >> >>]";
const never = new AbortController().signal;
const entry = new URL("./pool-worker.js", import.meta.url);

function start(options) {
  const extractor = createExtractor(options);
  onTestFinished(() => extractor.close());
  return extractor;
}

test("a reading and a ToolError cross the thread intact, and the caller keeps its bytes", async () => {
  const extractor = start();
  const bytes = new Uint8Array(makePdf([["Hello"]], { page: LINK }));
  const reading = await extractor.read(bytes, {}, never);
  expect(reading).toMatchObject({ content: "[Page 1]\n\nHello", anchors: new Map(), links: ["https://a.test/x"] });
  expect(bytes.length).toBeGreaterThan(0);
  const error = await extractor.read(PDF.subarray(0, 40), {}, never).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ToolError);
  expect(error).toMatchObject({ code: "unsupported_content", retryable: false });
});

test("a thread is told to skip links", async () => {
  const linked = makePdf([["Hello"]], { page: LINK });
  expect(await start().read(linked, { skipLinks: true }, never)).toMatchObject({
    content: "[Page 1]\n\nHello",
    links: [],
  });
});

test("bytes that are handed over move to the thread, unless their buffer holds others", async () => {
  const extractor = start();
  const [own, shared] = [new Uint8Array(PDF), new Uint8Array([...PDF, 0])];
  for (const bytes of [own, shared.subarray(0, -1)])
    expect((await extractor.read(bytes, { handOver: true }, never)).content).toContain("Hello from a thread");
  expect([own.length, shared.length]).toEqual([0, PDF.length + 1]);
});

test("small pages and the first ordinary one are read inline, the rest on a thread that is reused", async () => {
  const extractor = start({ entry });
  const page = (bytes) => Buffer.from(`<html><p>${"word ".repeat(bytes / 5)}`);
  const threads = [];
  for (const bytes of [2_000_000, 1000, 100_000, 100_000, 1000]) {
    threads.push(/^thread \d+/.exec((await extractor.read(page(bytes), {}, never)).content)?.[0]);
  }
  expect(threads[0]).toBeDefined();
  expect(threads).toEqual([threads[0], undefined, undefined, threads[0], undefined]);
});

test("slow reads on every core do not hold up the next, and end when aborted", async () => {
  const extractor = start({ entry, cores: 2 });
  const deadline = new AbortController();
  const slow = Promise.allSettled([1, 2].map(() => extractor.read(PDF, { url: "hang:" }, deadline.signal)));
  expect((await extractor.read(PDF, {}, never)).content).toMatch(/^thread/);
  deadline.abort("too slow");
  expect((await slow).map(({ reason }) => reason)).toEqual(["too slow", "too slow"]);
  expect((await extractor.read(PDF, {}, never)).content).toMatch(/^thread/);
});

test("one slow read starts no thread beyond the cores, and the most used thread is used again", async () => {
  const extractor = start({ entry, cores: 2 });
  const threadOf = async (url) => (await extractor.read(PDF, { url }, never)).content;
  const pass = stopClock();
  const [first, second] = await Promise.all([threadOf(), threadOf()]);
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const slow = extractor.read(PDF, { url: "pause:", gate }, never);
  await threadOf();
  await pass(10_000);
  const others = new Set(await Promise.all([threadOf(), threadOf(), threadOf()]));
  expect([first, second]).toEqual(expect.arrayContaining([...others]));
  Atomics.store(gate, 0, 1);
  Atomics.notify(gate, 0);
  const { content: paused } = await slow;
  expect(await threadOf()).not.toBe(paused);
});

test("parallel reads spread over the cores", async () => {
  const extractor = start({ entry, cores: 3 });
  const readings = await Promise.all([1, 2, 3].map(() => extractor.read(PDF, {}, never)));
  expect(new Set(readings.map(({ content }) => content)).size).toBe(3);
});

test("a read aborted before its turn never starts", async () => {
  const extractor = start({ entry, cores: 1 });
  await expect(extractor.read(PDF, {}, AbortSignal.abort("early"))).rejects.toBe("early");
  const first = extractor.read(PDF, {}, never);
  const waiting = new AbortController();
  const second = extractor.read(PDF, { url: "exit:" }, waiting.signal);
  waiting.abort("gave up");
  await expect(second).rejects.toBe("gave up");
  expect(await first).toEqual(await extractor.read(PDF, {}, never));
});

test.each([
  ["exit:", "unsupported_content"],
  ["throw:", "unsupported_content"],
  ["heap:", "too_large"],
  ["buffers:", "too_large"],
])("a thread lost to %s fails only its own call", async (url, code) => {
  const extractor = start({ entry, cores: 1, heapLimitMb: 48 });
  await expect(extractor.read(PDF, { url }, never)).rejects.toMatchObject({ name: "ToolError", code });
  expect((await extractor.read(PDF, {}, never)).content).toMatch(/^thread/);
});

test("closing cancels running, waiting and later reads", async () => {
  const extractor = start({ entry, cores: 1 });
  const reads = Promise.allSettled([1, 2].map(() => extractor.read(PDF, { url: "hang:" }, never)));
  await extractor.close();
  expect((await reads).map(({ reason }) => reason.code)).toEqual(["cancelled", "cancelled"]);
  await expect(extractor.read(PDF, {}, never)).rejects.toMatchObject({ code: "cancelled" });
});

test("a script run with --input-type reads PDFs, prints nothing else and exits by itself", async () => {
  const script = `
    import { extract } from ${JSON.stringify(new URL("../../dist/extract/index.js", import.meta.url).href)};
    const pdf = Buffer.from("${PDF.toString("base64")}", "base64");
    await extract(pdf.subarray(0, 200)).catch(() => {});
    console.log((await extract(pdf)).content);`;
  const output = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], {
    timeout: 45_000,
  });
  expect(output).toEqual({ stdout: "[Page 1]\n\nHello from a thread\n", stderr: "" });
});
