// One of several processes that open a store at the same moment, and work on one session.
import { once } from "node:events";
import { LEVELS } from "../../dist/core/labels.js";
import { openStore } from "../../dist/store/open.js";

const [location, name, calls, key] = process.argv.slice(2);
process.send("ready");
await once(process, "message");
const store = await openStore(location, { key });
let turns = 0;
for (let index = 0; index < Number(calls); index++) {
  const intent = { callId: `${name}-${index}`, time: new Date().toISOString(), session: "s", hops: [] };
  const { taint: taintBefore } = await store.begin({ ...intent, verdict: "pending" });
  if ((await store.take("s", { key: "k", count: 25, windowMs: 3_600_000 })) === 0) turns++;
  const level = LEVELS[index % 5 === 0 ? Math.floor((4 * index) / Number(calls)) : 0];
  await store.commit({ record: { ...intent, verdict: "allowed", taintBefore }, raise: { level, reason: name } });
}
await store.close();
process.send(turns, () => process.disconnect());
