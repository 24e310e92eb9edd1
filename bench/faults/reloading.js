import { readFileSync, renameSync, writeFileSync } from "node:fs";

/** Two rules that only leave their name in the record, one on the way out and one on the way back. */
function versionOf({ web, policy }, name) {
  const marks = ["PRE_TOOL_CALL", "POST_TOOL_RESPONSE"].map((hook) => ({
    id: name,
    hook,
    action: "BLOCK",
    mode: "report",
  }));
  // Another user agent takes another HTTP client, so the old one is closed under load.
  return { web: { ...web, fetch: { user_agent: name } }, policy: { rules: [...policy.rules, ...marks] } };
}

async function reloadsOf(replica, result) {
  const metrics = await (await fetch(new URL("/metrics", replica.url))).text();
  return Number(new RegExp(`config_reloads_total{result="${result}"} (\\d+)`).exec(metrics)[1]);
}

function* mixedPolicies(records, versions) {
  const namesByHash = new Map();
  for (const { callId, tool, verdict, policyHash, decisions } of records) {
    if (tool !== "web_fetch" || verdict !== "allowed") continue;
    const names = decisions.map(({ rule }) => rule).join();
    if ((namesByHash.get(policyHash) ?? names) !== names || new Set(names.split(",")).size > 1)
      yield `${callId} was judged by ${names}, under the hash of ${namesByHash.get(policyHash)}`;
    else namesByHash.set(policyHash, names);
  }
  if (namesByHash.size !== versions) yield `the records name ${namesByHash.size} policies of ${versions}`;
}

/** The config changes under two busy replicas, with an unusable save before each good one. No call may notice. */
export async function reloaded(trial, times) {
  const { configFile } = trial.place;
  const first = JSON.parse(readFileSync(configFile, "utf8"));
  const unusable = ["", '{ "web": { "domains": ', JSON.stringify({ web: { ...first.web, store: "another.db" } })];
  const replicas = await Promise.all([trial.startReplica(), trial.startReplica()]);
  const working = () => Promise.all(replicas.map((replica) => trial.untilCalls(20, "ok", replica)));

  /** One replica is sent SIGHUP, and the other has to notice for itself. */
  async function save(text, result) {
    const before = await Promise.all(replicas.map((replica) => reloadsOf(replica, result)));
    writeFileSync(`${configFile}.new`, text);
    renameSync(`${configFile}.new`, configFile);
    replicas[0].child.kill("SIGHUP");
    for (const [index, replica] of replicas.entries())
      await trial.until(`a reload to be ${result}`, async () => (await reloadsOf(replica, result)) > before[index]);
  }

  const stop = trial.startLoad(replicas);
  await working();
  for (let round = 0; round < times; round++) {
    await save(unusable[round % unusable.length], "refused");
    const savedAt = performance.now();
    await save(JSON.stringify(versionOf(first, `version-${round}`)), "applied");
    trial.recoveries.push(performance.now() - savedAt);
    await working();
  }
  await stop();
  const { url } = await trial.call(replicas[0], "last", "www");
  await trial.until("the follower", () => trial.follower.records.at(-1)?.arguments.url === url);
  trial.violations.push(...mixedPolicies(trial.follower.records, times + 1));
}
