import type { Level } from "../core/labels.js";
import { oneLine } from "../core/text.js";
import { commandStoreOf, profileOf } from "../runtime/config.js";
import type { SessionRecord, Source } from "../runtime/exports.js";
import { auditKeyOf, type Records, withRecords } from "../runtime/records.js";
import { Runtime } from "../runtime/runtime.js";
import type { Session } from "../runtime/session.js";
import { type CommonOptions, readConfig, sessionWarnings, warn } from "./context.js";
import { EXIT, note, paint, print, printJson, printPainted, shortTime, toJson } from "./output.js";
import { Timeline } from "./timeline.js";

function row(used: string, level: string, id: string): string {
  return `${used.padEnd(20)}  ${level.padEnd(12)}  ${id}`;
}

function listRow(used: string, exposed: string, level: string, id: string): string {
  return row(`${used.padEnd(20)}  ${exposed.padEnd(7)}`, level, id);
}

function listed({ usedAt, exposure, level, id }: SessionRecord): string {
  return listRow(shortTime(usedAt), exposure === undefined ? "no" : "yes", level, id);
}

/** JSON leaves out an undefined `exposure`, and a script should not have to take its absence for a no. */
function withExposed(session: SessionRecord): SessionRecord & { exposed: boolean } {
  return { ...session, exposed: session.exposure !== undefined };
}

export async function listSessions(options: CommonOptions): Promise<number> {
  let count = 0;
  await withRecords(await readConfig(options), async (store) => {
    for await (const sessions of store.sessions()) {
      const lines = sessions.map((session) => (options.json ? toJson(withExposed(session)) : paint(listed(session))));
      if (count === 0 && lines.length > 0 && !options.json)
        lines.unshift(paint(listRow("LAST USED", "EXPOSED", "TAINT", "SESSION"), "bold"));
      count += sessions.length;
      await printPainted(lines);
    }
  });
  if (count === 0) note("There are no sessions yet.");
  return EXIT.done;
}

function describeExposure({ exposure, exposedAt, exposedBy }: SessionRecord): string[] {
  if (exposure === undefined) return ["Exposed:   no"];
  const call = exposedBy ? `, in call ${exposedBy}` : "";
  return [`Exposed:   yes, ${oneLine(exposure)}`, ...(exposedAt ? [`Since:     ${shortTime(exposedAt)}${call}`] : [])];
}

function describeSession(session: SessionRecord, sources: Source[]): string {
  const { id, level, reason, raisedAt, raisedBy, createdAt, usedAt } = session;
  return [
    `Session:   ${id}`,
    `Taint:     ${level}`,
    ...(raisedAt ? [`Raised by: ${reason}`, `Raised at: ${shortTime(raisedAt)}, in call ${raisedBy}`] : []),
    ...describeExposure(session),
    `Created:   ${shortTime(createdAt)}`,
    `Last used: ${shortTime(usedAt)}`,
    `Sources:   ${sources.length}`,
    ...sources.map(
      ({ time, classification, url, title }) => `  ${row(shortTime(time), classification, oneLine(`${url} ${title}`))}`,
    ),
  ].join("\n");
}

/** One object, printed as the log is read, since a session's kept pages need not fit in memory. */
async function printSessionJson(store: Records, session: SessionRecord, sources: Source[]): Promise<void> {
  await printPainted([toJson({ ...withExposed(session), sources, timeline: [] }, 2).replace(/\]\n\}$/, "")]);
  let held: string | undefined;
  for await (const [{ record, position }, kept] of store.history(session.id)) {
    if (held) await printPainted([`${held},`]);
    held = `    ${toJson({ ...record, position, kept })}`;
  }
  await printPainted([...(held ? [held] : []), "  ]", "}"]);
}

async function printSession(store: Records, session: SessionRecord, sources: Source[]): Promise<void> {
  const timeline = new Timeline(session, sources);
  let heading = ["Timeline:"];
  await print(describeSession(session, sources));
  for await (const [{ record }, kept] of store.history(session.id)) {
    await printPainted([...heading, ...timeline.linesOf(record, kept)]);
    heading = [];
  }
}

export async function showSession(id: string, options: CommonOptions): Promise<number> {
  await withRecords(await readConfig(options), async (store) => {
    const [session, sources] = await Promise.all([store.session(id), store.sources(id)]);
    if (!session) throw new Error(`There is no session ${JSON.stringify(id)}. "session list" shows those there are.`);
    await (options.json ? printSessionJson : printSession)(store, session, sources);
  });
  return EXIT.done;
}

async function tellSession<T>(id: string, options: CommonOptions, tell: (session: Session) => Promise<T>): Promise<T> {
  const config = await readConfig(options);
  const store = await commandStoreOf(config);
  // A script that raises taint may lack the server's other keys, and that must not stop it. Its record needs this one.
  const key = await auditKeyOf(config);
  const profile = await profileOf(config).catch(() => profileOf({}));
  for (const warning of [...profile.warnings, ...sessionWarnings(id)]) warn(warning);
  const runtime = await Runtime.open({ ...profile, store, audit: { ...profile.audit, key } });
  try {
    // A mistyped name would otherwise pass for the session that was meant.
    if (!(await runtime.findSession(id))) note(`Session ${id} is new.`);
    return await tell(runtime.session(id));
  } finally {
    await runtime.close();
  }
}

export async function raiseSession(id: string, level: Level, reason: string, options: CommonOptions): Promise<number> {
  const taint = await tellSession(id, options, (session) => session.raiseTaint(level, reason));
  const verb = taint.level === level ? "is" : "stays";
  await (options.json ? printJson(taint) : print(`Session ${id} ${verb} ${taint.level}.`));
  return EXIT.done;
}

export async function vouchFor(id: string, urls: string[], options: CommonOptions): Promise<number> {
  await tellSession(id, options, (session) => session.vouch(urls));
  await (options.json
    ? printJson({ urls })
    : print(`Session ${id} now knows ${urls.length === 1 ? "this URL" : "these URLs"}.`));
  return EXIT.done;
}

/** Silent unless asked for JSON, since what a client's prompt hook prints is added to the prompt. */
export async function userSaid(id: string, options: CommonOptions): Promise<number> {
  const words = await (await import("./words.js")).readWords();
  await tellSession(id, options, (session) => session.userSaid(words));
  if (options.json) await printJson({ session: id, characters: words.length });
  return EXIT.done;
}
