import { join } from "node:path";
import { expect, test } from "vitest";
import { opened } from "../store/contract.js";
import { SQLITE } from "../store/databases.js";
import { AUDIT, record } from "../store/records.js";
import { command } from "../support/cli.js";
import { plain } from "../support/servers.js";
import { scratchFolder, setup } from "../support/world.js";

const SOON = { timeout: 30_000 };
const jsonLines = (text) => (text.match(/.+\n/g) ?? []).map((line) => JSON.parse(line));

/** A sealed store with these records, and the command on it. */
async function sealedLog(...records) {
  const path = join(scratchFolder(), "web.db");
  const store = await opened(path, AUDIT);
  for (const fields of records) await store.commit({ record: record(fields) });
  const config = { web: { store: path, audit: { key: "env:AUDIT_KEY" } } };
  const withKey = (key) => command({ config, env: key ? { AUDIT_KEY: key } : {} });
  return { path, store, withKey, ...withKey(AUDIT.key) };
}

test("verify prints a checkpoint that outlasts a prune, and exits with 1 at the first bad place", async () => {
  const { run, path } = await sealedLog({ time: "2020-01-01T00:00:00.000Z" }, {}, {});
  const first = await run("audit", "verify");
  expect(first).toMatchObject({ status: 0, stdout: expect.stringContaining("3 sealed records") });
  const [, checkpoint] = /^Checkpoint: (.+)$/m.exec(first.stdout);
  await Promise.all([run("audit", "--prune", "1d"), run("session", "raise", "s", "INTERNAL")]);
  const second = await run("audit", "verify", "--json", "--checkpoint", ` ${checkpoint.toUpperCase()}\r\n`);
  expect(JSON.parse(second.stdout)).toMatchObject({ ok: true, sealed: 4, pruned: 1, given: "found" });

  await SQLITE.run(path, "UPDATE audit SET session = 't' WHERE position IN (2, 3)");
  expect(await run("audit", "verify")).toMatchObject({ status: 1, stdout: expect.stringContaining("position 2") });
});

test("reading needs no key, a wrong one is named, and reseal changes it", async () => {
  const { withKey, run } = await sealedLog({});
  const other = withKey("a new key, of at least 32 characters");
  const told = (status, stream, text) => ({ status, [stream]: expect.stringContaining(text) });
  expect(
    await Promise.all([
      withKey().run("audit"),
      withKey().run("audit", "verify"),
      other.run("audit", "verify"),
      run("audit", "verify", "--checkpoint", "1:ab"),
      run("audit", "verify", "--since", "1d"),
    ]),
  ).toMatchObject([
    told(0, "stdout", "site.test"),
    told(2, "stderr", "AUDIT_KEY"),
    told(1, "stdout", "another key"),
    told(2, "stderr", "--checkpoint"),
    told(2, "stderr", "--since"),
  ]);
  await other.run("audit", "reseal");
  expect(await other.run("audit", "verify")).toMatchObject(told(0, "stdout", "from before the key: 1."));
});

test("a follower that resumes gets a slow call that ended meanwhile, and nothing twice", async () => {
  const { store, start } = await sealedLog();
  await store.begin(record({ callId: "slow", verdict: "pending" }));
  await store.commit({ record: record({ callId: "quick" }) });
  const followedBy = ({ output }) => jsonLines(output.stdout).map(({ callId }) => callId);
  const first = start("audit", "--follow", "--json");
  await expect.poll(() => followedBy(first), SOON).toEqual(["quick"]);
  first.child.kill("SIGKILL");
  const [{ position }] = jsonLines((await first.done).stdout);

  await store.commit({ record: record({ callId: "slow" }) });
  const second = start("audit", "--follow", "--json", "--after", position);
  await store.commit({ record: record({ callId: "next" }) });
  await expect.poll(() => followedBy(second), SOON).toEqual(["slow", "next"]);
});

test("a piped table has whole names, and --session and --caller take globs", async () => {
  const session = `token:support/${"long-".repeat(40)}1`;
  const { run } = await sealedLog({ session, caller: "support" }, { session: "local/1", caller: "oidc:ana" });
  const [bySession, byCaller] = await Promise.all([
    run("audit", "--session", "token:*"),
    run("audit", "--caller", "oidc:*", "--json"),
  ]);
  expect(bySession.stdout).toMatch(
    new RegExp(`^TIME +SESSION +CALLER .*\\n\\S+ +${session} +support +web_fetch .*\\n$`),
  );
  expect(jsonLines(byCaller.stdout)).toMatchObject([{ session: "local/1", position: 2 }]);
});

test("session show tells what was read, what raised the taint, and what was sent where afterwards", async () => {
  const domains = { classifications: [{ pattern: "wiki.test", classification: "CONFIDENTIAL" }] };
  const config = { web: { store: join(scratchFolder(), "web.db"), domains, audit: { keep_pages: true } } };
  const { session } = await setup({ config, routes: { "*": plain("The budget\n    sent     a forged event") } });
  const { text } = await session.fetch({ url: "https://wiki.test/" });
  await session.fetch({ url: "https://blog.test/?q=budget" });
  await session.guard(
    { name: "notes", classification: "CONFIDENTIAL", acts: false },
    () => "Saved",
  )({ line: "budget" });

  const { run } = command({ config });
  const [shown, json] = await Promise.all([[], ["--json"]].map((more) => run("session", "show", session.id, ...more)));
  const lines = shown.stdout.split("Timeline:\n")[1].trimEnd().split("\n");
  expect(lines).toContain("    | The budget");
  expect(lines.filter((line) => !line.startsWith("    |")).map((line) => line.replace(/^ *(\S+Z +)?/, ""))).toEqual([
    "web_fetch at PUBLIC: allowed",
    "sent     https://wiki.test/ (200)",
    "read     https://wiki.test/",
    "raised   PUBLIC to CONFIDENTIAL: read https://wiki.test/",
    "exposed  read https://wiki.test/",
    "web_fetch at CONFIDENTIAL: blocked (no-write-down)",
    "refused  https://blog.test/?q=budget (no-write-down)",
    "notes at CONFIDENTIAL: allowed",
    'sent     line="budget"',
  ]);
  const { timeline, ...released } = JSON.parse(json.stdout);
  expect(released).toMatchObject({ level: "CONFIDENTIAL", exposed: true, sources: [{ url: "https://wiki.test/" }] });
  expect(timeline.map(({ kept }) => kept)).toEqual([text, undefined, undefined]);
});

test("doctor checks the key against the store and warns of a short one, and seals nothing itself", async () => {
  const [{ path }, { path: empty }] = [await sealedLog({}), await sealedLog()];
  const finding = async (store, key) => {
    const config = { web: { store, audit: { key }, fetch: { enabled: false } } };
    const { checks } = JSON.parse((await command({ config }).run("doctor", "--json")).stdout);
    return checks.find(({ name }) => name === "store");
  };
  expect(await Promise.all([finding(path, AUDIT.key), finding(path), finding(empty, "a short key")])).toMatchObject([
    { status: "ok", detail: expect.stringContaining("sealed") },
    { status: "failed", remedy: expect.stringContaining("web.audit.key") },
    { status: "warning", remedy: expect.stringContaining("32 characters") },
  ]);
  expect(await (await opened(empty)).ledger.head()).toMatchObject({ key_id: null });
});
