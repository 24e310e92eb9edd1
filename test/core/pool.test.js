import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { ToolError } from "../../src/core/errors.ts";
import { Pool } from "../../src/core/pool.ts";
import { effortOf } from "../../src/extract/effort.ts";
import { READ } from "../../src/tools/fetch/jobs.ts";
import { knownMarks } from "../../src/tools/marks.ts";
import { makePdf } from "../extract/make-pdf.js";
import { stopClock } from "../support/clock.js";

const PDF = makePdf([["Hello from a thread"]]);
const LINK = "/Annots [<< /Subtype /Link /Rect [0 0 9 9] /A << /S /URI /URI (https://a.test/x) >> >>]";
const never = new AbortController().signal;
const entry = new URL("./pool-worker.js", import.meta.url);

/** A pool, as a reader of documents. */
function start(options) {
  const pool = new Pool(options);
  onTestFinished(() => pool.close());
  const read = (bytes, readOptions, signal, more) => {
    const input = { bytes, options: readOptions };
    return pool.run(READ, input, { ...effortOf(input), ...more }, signal);
  };
  return { read, pool, close: () => pool.close() };
}

test("a reading and a ToolError cross the thread intact, and the caller keeps its bytes", async () => {
  const extractor = start();
  const bytes = new Uint8Array(makePdf([["Hello"]], { page: LINK }));
  const reading = await extractor.read(bytes, {}, never);
  expect(reading).toMatchObject({ content: "[Page 1]\n\nHello", linkMarks: knownMarks(["https://a.test/x"]) });
  expect(bytes.length).toBeGreaterThan(0);
  const error = await extractor.read(PDF.subarray(0, 40), {}, never).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ToolError);
  expect(error).toMatchObject({ code: "unsupported_content", retryable: false });
});

test("a thread is told to skip links", async () => {
  const linked = makePdf([["Hello"]], { page: LINK });
  expect(await start().read(linked, { skipLinks: true }, never)).toMatchObject({
    content: "[Page 1]\n\nHello",
    linkMarks: [],
  });
});

test("bytes that are handed over move to the thread", async () => {
  const own = new Uint8Array(PDF);
  expect((await start().read(own, {}, never, { transfer: own.buffer })).content).toContain("Hello from a thread");
  expect(own.length).toBe(0);
});

test.each([
  ["a server reads only small pages inline", false, [true, false, true, true, false]],
  ["a one-shot command reads ordinary ones inline too", true, [true, false, false, true, false]],
])("%s, and the rest on a thread that is reused", async (_name, isOneShot, threaded) => {
  const extractor = start({ entry, isOneShot });
  const page = (bytes) => Buffer.from(`<html><p>${"word ".repeat(bytes / 5)}`);
  const threads = [];
  for (const bytes of [2_000_000, 1000, 100_000, 2_000_000, 1000]) {
    threads.push(/^thread \d+/.exec((await extractor.read(page(bytes), {}, never)).content)?.[0]);
  }
  expect(threads[0]).toBeDefined();
  expect(threads).toEqual(threaded.map((isOnThread) => (isOnThread ? threads[0] : undefined)));
});

test("a small job that turns out slow moves to a thread", async () => {
  const pass = stopClock();
  const work = async (_input, checkTime) => {
    checkTime();
    await pass(1000);
    checkTime();
    return "inline";
  };
  const job = { name: "slow", inlineSize: 10, load: async () => work };
  expect((await start({ entry }).pool.run(job, { options: {} }, { size: 1 }, never)).content).toMatch(/^thread/);
});

test("huge jobs take turns, each on a new thread, and hold up no ordinary one", async () => {
  stopClock();
  const extractor = start({ entry, cores: 1 });
  const [huge, deadline] = [{ size: 15_000_000 }, new AbortController()];
  const first = extractor.read(PDF, { url: "hang:" }, deadline.signal, huge).catch((reason) => reason);
  const ended = [];
  const second = extractor.read(PDF, {}, never, huge).finally(() => ended.push("huge"));
  const ordinary = await extractor.read(PDF, {}, never);
  expect([await extractor.read(PDF, {}, never), ended]).toEqual([ordinary, []]);
  deadline.abort("too slow");
  const later = [await second, await extractor.read(PDF, {}, never, huge)];
  expect([await first, new Set([ordinary, ...later].map(({ content }) => content)).size]).toEqual(["too slow", 3]);
});

test("turns go alternately to the smallest job and the oldest", async () => {
  stopClock();
  const extractor = start({ entry, cores: 1 });
  const ended = [];
  const sizes = [3_000_000, 3_000_001, 3_000_002, 200_000, 100_000];
  await Promise.all(sizes.map((size) => extractor.read(PDF, {}, never, { size }).then(() => ended.push(size))));
  expect(ended).toEqual([3_000_000, 100_000, 3_000_001, 200_000, 3_000_002]);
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
  ["throw:", "internal_error"],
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
