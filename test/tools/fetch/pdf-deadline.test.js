import { expect, test, vi } from "vitest";
import { makePdf } from "../../extract/make-pdf.js";
import { stopClock } from "../../support/clock.js";
import { send } from "../../support/servers.js";
import { setup } from "../../support/world.js";

test("when time runs out, a PDF's first pages come with a warning, and never pass for the whole", async () => {
  const { session } = await setup({ routes: { "/": send(makePdf([["One."], ["Two."], ["Three."]])) } });
  const url = "http://site.test/";
  stopClock();
  const now = Date.now();
  // The reader's thread keeps the true time, by which this call's deadline has then passed.
  vi.setSystemTime(now - 3_600_000);
  const warnings = [{ code: "truncated", message: expect.stringContaining("only page 1 of 3") }];
  const cut = await session.fetch({ url });
  expect(cut.data).toMatchObject({ content: "[Page 1]\n\nOne.", warnings });
  expect(cut.text).not.toContain("Whole document");
  for (const parameters of [{ start: 0 }, { find: "Three" }, { url: `${url}#page=1` }])
    expect((await session.fetch({ url, ...parameters })).data.warnings).toMatchObject(warnings);

  vi.setSystemTime(now + 3_600_000);
  expect((await session.fetch({ url })).data).toMatchObject({
    content: expect.stringContaining("Three."),
    warnings: [],
  });
});
