import { expect, test } from "vitest";
import { extract } from "../../src/index.ts";
import { article } from "../support/servers.js";

const LONG = article(
  "Zones",
  "<p>Each zone opens at dawn, once the tank has filled and the pump has run.</p>".repeat(2000),
);

test("a signal that never aborts changes nothing, and the caller keeps its bytes", async () => {
  for (const bytes of [Buffer.from(article("Zones")), Buffer.from(LONG)]) {
    const { signal } = new AbortController();
    expect(await extract(bytes, { signal })).toEqual(await extract(bytes));
  }
});

test("an aborted signal rejects with its reason, before or during the work", async () => {
  await expect(extract("<p>Drip", { signal: AbortSignal.abort("early") })).rejects.toBe("early");
  const controller = new AbortController();
  const reading = extract(LONG, { signal: controller.signal });
  setImmediate(() => controller.abort("enough"));
  await expect(reading).rejects.toBe("enough");
});

test("anything else in its place is refused", async () => {
  await expect(extract("<p>Drip", { signal: new AbortController() })).rejects.toThrow("signal must be an AbortSignal");
});
