import { randomUUID } from "node:crypto";
import { readLog } from "../../src/store/log.ts";
import { Sealer } from "../../src/store/seal.ts";
import { parseCheckpoint, verifyLog } from "../../src/store/verify.ts";

export const AUDIT = { key: "7d1f0c5be2a94c36b8e0f4a1d6397c52" };

export function record(fields = {}) {
  return {
    callId: randomUUID(),
    time: new Date().toISOString(),
    session: "s",
    tool: "web_fetch",
    arguments: { url: "https://site.test/" },
    verdict: "allowed",
    hops: [],
    decisions: [],
    ...fields,
  };
}

export function source(fields = {}) {
  return {
    url: "https://site.test/",
    title: "Drip",
    time: new Date().toISOString(),
    classification: "PUBLIC",
    ...fields,
  };
}

export async function recordsIn(store, filter = {}) {
  const records = [];
  for await (const batch of readLog(store, filter)) records.push(...batch);
  return records;
}

export const verified = ({ ledger }, checkpoint, key = AUDIT.key) =>
  verifyLog(ledger, new Sealer(key), checkpoint && parseCheckpoint(checkpoint));

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
