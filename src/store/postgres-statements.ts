// The statements by which a call writes to PostgreSQL.
import { rankOf } from "../core/labels.js";
import { CALLER_LOCKS } from "./postgres-schema.js";
import type { Statement } from "./postgres-transaction.js";
import { storableMarks, turnsOfCaller } from "./rows.js";
import type { Sealer } from "./seal.js";
import type { Allowance, AuditRecord, Outcome, Source } from "./store.js";

export function columnsOf(record: AuditRecord): string[] {
  return [record.session, record.callId, record.time, record.verdict, JSON.stringify(record)];
}

/** Runs one of the schema's functions. */
export function calling(name: string, ...values: unknown[]): Statement {
  return [`SELECT triggerfish_web.${name}(${values.map((_, index) => `$${index + 1}`)}) AS result`, values];
}

export function beginning(record: AuditRecord): Statement {
  return calling("begin_call", ...columnsOf(record));
}

function citing(session: string, { url, title, time, classification }: Source): Statement {
  const upsert = `INSERT INTO triggerfish_web.sources (session, url_hash, url, title, time, classification)
    VALUES ($1, sha256(convert_to($2, 'UTF8')), $2, $3, $4, $5) ON CONFLICT (session, url_hash) DO UPDATE SET
      title = $3, time = $4, classification = greatest(sources.classification, $5)`;
  return [upsert, [session, url, title, time, rankOf(classification)]];
}

function exposing({ session, callId }: AuditRecord, reason: string, now: string): Statement {
  const update = `UPDATE triggerfish_web.sessions SET exposure = $2, exposed_at = $3, exposed_by = $4
    WHERE id = $1 AND exposure IS NULL`;
  return [update, [session, reason, now, callId]];
}

/** `commit_call` takes one source. Any others go before it, once the session's row is locked. */
export function committing({ record, raise, expose, sources = [], marks }: Outcome): Statement[] {
  const now = new Date().toISOString();
  const kept = storableMarks(marks);
  const source = sources.at(-1);
  const earlier = sources.slice(0, -1).map((each) => citing(record.session, each));
  const locking = earlier.length > 0 ? [calling("touch", record.session, now)] : [];
  const ending = calling(
    "commit_call",
    ...columnsOf(record),
    now,
    record.taintBefore && rankOf(record.taintBefore),
    ...[raise && rankOf(raise.level), raise?.reason],
    ...[source?.url, source?.title, source?.time, source && rankOf(source.classification)],
    ...[[...kept.keys()], [...kept.values()]],
  );
  return [...locking, ...earlier, ending, ...(expose === undefined ? [] : [exposing(record, expose, now)])];
}

/** `take_turn` would make a session of the caller, so here a lock on the caller's name puts its turns in order. */
const TAKE_CALLERS_TURN = `WITH
  clock AS (SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint AS now),
  spent AS (DELETE FROM triggerfish_web.turns WHERE session = $1 AND key = $2 AND expires_ms <= (SELECT now FROM clock)),
  held AS (SELECT count(*) AS used, min(expires_ms) AS next FROM triggerfish_web.turns
    WHERE session = $1 AND key = $2 AND expires_ms > (SELECT now FROM clock)),
  taken AS (INSERT INTO triggerfish_web.turns (session, key, expires_ms)
    SELECT $1, $2, now + $4::bigint FROM clock, held WHERE used < $3::numeric)
  SELECT CASE WHEN used < $3 THEN 0 ELSE coalesce(next - now, $4) END AS result FROM clock, held`;

export function taking(session: string, { key, count, windowMs, caller }: Allowance): Statement[] {
  const [now, limit] = [new Date().toISOString(), [key, count, Math.ceil(windowMs)]];
  if (caller === undefined) return [calling("take_turn", session, now, ...limit)];
  return [
    calling("touch", session, now),
    [`SELECT pg_advisory_xact_lock(${CALLER_LOCKS}, hashtext($1))`, [caller]],
    [TAKE_CALLERS_TURN, [turnsOfCaller(caller), ...limit]],
  ];
}

/** The position of the record that this transaction added last. */
export const ADDED = "current_setting('triggerfish_web.position')::bigint";

export function keeping({ kept }: Outcome): Statement[] {
  return kept === undefined ? [] : [[`UPDATE triggerfish_web.audit SET kept = $1 WHERE position = ${ADDED}`, [kept]]];
}

/** Lets this transaction add records to a log that is sealed with this key. The id is hex, and not the key. */
export function showingKeyId(sealer: Sealer | undefined): Statement[] {
  return sealer ? [[`SET LOCAL triggerfish_web.key_id = '${sealer.keyId}'`]] : [];
}

export function undone(...statements: Statement[]): Statement[] {
  return [["SAVEPOINT rehearsal"], ...statements, ["ROLLBACK TO rehearsal"]];
}
