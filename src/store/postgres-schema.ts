import type pg from "pg";
import { codeOf, messageOf } from "../core/errors.js";
import { exposeFormat1Sessions, isCall, USED_A_TOOL } from "./format-1-exposure.js";
import { BEGIN, SLOW_WAIT_MS, send } from "./postgres-transaction.js";
import { newerStore } from "./rows.js";

/** Our advisory locks. The first half spells "TFWB". */
const MIGRATION_LOCK = "1413896002, 1";
const AUDIT_LOCK = "1413896002, 2";
export const HEAD_LOCK = "1413896002, 3";
/** The first half of the locks on callers' turns. */
export const CALLER_LOCKS = "1413896003";

/** The JSON operators refuse a record that has an escaped NUL. A record's own "tool" comes before its arguments. */
const toolOf = (record: string): string => `substring(left(${record}, 2000) FROM '"tool":"([^"]*)"')`;

/**
 * Entry n takes a store from format n to n + 1. A released entry never changes.
 *
 * Each write is a function, so that it is one round trip and a replica that stalls holds no lock. All of them lock the
 * session's row first, which orders a session's writes and rules out deadlock among them. Records are text because
 * jsonb refuses the escapes of NUL and of lone surrogates.
 */
const MIGRATIONS = [
  `CREATE TABLE format (version integer NOT NULL);
   INSERT INTO format VALUES (0);
   CREATE TABLE sessions (
     id text COLLATE "C" PRIMARY KEY, level smallint NOT NULL DEFAULT 0, reason text, raised_at text, raised_by text,
     created_at text NOT NULL, used_at text COLLATE "C" NOT NULL);
   CREATE TABLE audit (
     position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, call_id text NOT NULL, time text COLLATE "C" NOT NULL,
     session text COLLATE "C" NOT NULL, verdict text NOT NULL, taint_before smallint NOT NULL, taint_after smallint,
     record text NOT NULL);
   CREATE INDEX audit_pending ON audit (call_id) WHERE verdict = 'pending';
   CREATE INDEX audit_session ON audit (session, position);
   -- A URL can be longer than an index entry may be.
   CREATE TABLE sources (
     position bigint GENERATED ALWAYS AS IDENTITY, session text COLLATE "C", url_hash bytea, url text NOT NULL,
     title text NOT NULL, time text COLLATE "C" NOT NULL, classification smallint NOT NULL,
     PRIMARY KEY (session, url_hash));
   CREATE TABLE marks (
     session text COLLATE "C", key text COLLATE "C", value text NOT NULL, time text COLLATE "C" NOT NULL,
     PRIMARY KEY (session, key));
   CREATE TABLE turns (
     position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, session text COLLATE "C" NOT NULL,
     key text COLLATE "C" NOT NULL, expires_ms bigint NOT NULL);
   CREATE INDEX turns_by_key ON turns (session, key, expires_ms);

   CREATE FUNCTION touch(_session text, _time text, OUT _level smallint)
   LANGUAGE plpgsql SET search_path FROM CURRENT AS $$ BEGIN
     INSERT INTO sessions (id, created_at, used_at) VALUES (_session, _time, _time)
       ON CONFLICT (id) DO UPDATE SET used_at = _time RETURNING level INTO _level;
   END $$;

   -- Positions are drawn before their transactions commit, and so can become visible out of order. Writers share a
   -- lock from the draw to the commit; whoever holds it alone knows that no lower position is still to come.
   CREATE FUNCTION append(
     _session text, _call text, _time text, _verdict text, _record text, _before smallint, _after smallint) RETURNS void
   LANGUAGE plpgsql SET search_path FROM CURRENT AS $$ BEGIN
     PERFORM pg_advisory_xact_lock_shared(${AUDIT_LOCK});
     INSERT INTO audit (call_id, time, session, verdict, taint_before, taint_after, record)
       VALUES (_call, _time, _session, _verdict, _before, _after, _record);
   END $$;

   -- The calls that queue behind it wait no longer than its own limit.
   CREATE FUNCTION last_position() RETURNS bigint
   LANGUAGE plpgsql SET search_path FROM CURRENT SET lock_timeout = '2s' AS $$ BEGIN
     LOCK audit IN ACCESS SHARE MODE;
     PERFORM pg_advisory_xact_lock(${AUDIT_LOCK});
     RETURN (SELECT coalesce(max(position), 0) FROM audit);
   END $$;

   CREATE FUNCTION begin_call(_session text, _call text, _time text, _verdict text, _record text, OUT _level smallint)
   LANGUAGE plpgsql SET search_path FROM CURRENT AS $$ BEGIN
     _level := touch(_session, _time);
     PERFORM append(_session, _call, _time, _verdict, _record, _level, NULL);
   END $$;

   CREATE FUNCTION commit_call(
     _session text, _call text, _time text, _verdict text, _record text, _now text, _before smallint,
     _raise smallint, _reason text, _url text, _title text, _read_at text, _classification smallint,
     _keys text[], _values text[], OUT _level smallint)
   LANGUAGE plpgsql SET search_path FROM CURRENT AS $$ BEGIN
     _level := touch(_session, _now);
     _before := coalesce(_before, _level);
     IF _raise > _level THEN
       UPDATE sessions SET level = _raise, reason = _reason, raised_at = _now, raised_by = _call WHERE id = _session;
       _level := _raise;
     END IF;
     IF _url IS NOT NULL THEN
       INSERT INTO sources (session, url_hash, url, title, time, classification)
         VALUES (_session, sha256(convert_to(_url, 'UTF8')), _url, _title, _read_at, _classification)
         ON CONFLICT (session, url_hash) DO UPDATE SET
           title = _title, time = _read_at, classification = greatest(sources.classification, _classification);
     END IF;
     INSERT INTO marks SELECT _session, key, value, _now FROM unnest(_keys, _values) AS given (key, value)
       ON CONFLICT (session, key) DO UPDATE SET value = excluded.value, time = _now;
     DELETE FROM audit WHERE call_id = _call AND verdict = 'pending';
     PERFORM append(_session, _call, _time, _verdict, _record, _before, _level);
   END $$;

   -- By the database's clock, which is the one that all replicas share.
   CREATE FUNCTION take_turn(_session text, _time text, _key text, _count numeric, _window_ms bigint) RETURNS bigint
   LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
   DECLARE _now bigint; _used bigint; _next bigint;
   BEGIN
     PERFORM touch(_session, _time);
     _now := extract(epoch FROM clock_timestamp()) * 1000;
     DELETE FROM turns WHERE session = _session AND key = _key AND expires_ms <= _now;
     SELECT count(*), min(expires_ms) INTO _used, _next FROM turns WHERE session = _session AND key = _key;
     IF _used >= _count THEN RETURN coalesce(_next - _now, _window_ms); END IF;
     INSERT INTO turns (session, key, expires_ms) VALUES (_session, _key, _now + _window_ms);
     RETURN 0;
   END $$;`,

  // Replicas of format 1 may still be running. The triggers make their calls expose their sessions, and keep their
  // pruning from removing an exposed one. A trigger needs no EXECUTE right, so no role needs a new grant.
  // Altering `sessions` comes first: it waits for the writes under way, and holds back all others until the commit.
  `ALTER TABLE sessions ADD COLUMN exposure text, ADD COLUMN exposed_at text, ADD COLUMN exposed_by text;

   CREATE FUNCTION expose_format_1_call() RETURNS trigger
   LANGUAGE plpgsql SET search_path FROM CURRENT AS $$ BEGIN
     UPDATE sessions SET exposure = ${USED_A_TOOL}, exposed_at = new.time, exposed_by = new.call_id
       WHERE id = new.session AND exposure IS NULL AND ${isCall(toolOf("new.record"))};
     RETURN NULL;
   END $$;
   CREATE TRIGGER expose_format_1_call AFTER INSERT ON audit FOR EACH ROW
     WHEN (coalesce(current_setting('triggerfish_web.format', true), '') = '') EXECUTE FUNCTION expose_format_1_call();

   CREATE FUNCTION skip_row() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NULL; END $$;
   CREATE TRIGGER keep_exposed BEFORE DELETE ON sessions FOR EACH ROW
     WHEN (old.exposure IS NOT NULL) EXECUTE FUNCTION skip_row();

   ${exposeFormat1Sessions(toolOf)}`,

  // There is no new table or function, so no role needs a new grant. Every release adds its records through `append`,
  // which now refuses a writer without the key of a sealed log: its records would pass for forgeries. That guards against
  // mistakes only, and the seals do not rely on it. Altering `sessions` first waits for the writes under way.
  `ALTER TABLE sessions ADD COLUMN caller text;
   ALTER TABLE audit ADD COLUMN seal text, ADD COLUMN kept text;
   ALTER TABLE format ADD COLUMN key_id text, ADD COLUMN head text;

   CREATE OR REPLACE FUNCTION append(
     _session text, _call text, _time text, _verdict text, _record text, _before smallint, _after smallint) RETURNS void
   LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
   DECLARE _position bigint;
   BEGIN
     PERFORM pg_advisory_xact_lock_shared(${AUDIT_LOCK});
     IF (SELECT key_id FROM format LIMIT 1) <> coalesce(current_setting('triggerfish_web.key_id', true), '') THEN
       RAISE 'the audit log is sealed, and this process lacks its key' USING ERRCODE = 'TFKEY';
     END IF;
     INSERT INTO audit (call_id, time, session, verdict, taint_before, taint_after, record)
       VALUES (_call, _time, _session, _verdict, _before, _after, _record) RETURNING position INTO _position;
     PERFORM set_config('triggerfish_web.position', _position::text, true);
   END $$;`,
];

async function formatOf(client: pg.ClientBase): Promise<{ hasSchema: boolean; format: number }> {
  // The catalog's tables are read since its cached look-ups can miss what another replica has just made.
  const { rows } = await client.query(`SELECT current_setting('server_encoding') AS encoding,
    EXISTS (SELECT FROM pg_namespace WHERE nspname = 'triggerfish_web') AS has_schema,
    EXISTS (SELECT FROM pg_tables WHERE schemaname = 'triggerfish_web' AND tablename = 'format') AS has_format`);
  const { encoding, has_schema: hasSchema, has_format: hasFormat } = rows[0];
  if (encoding !== "UTF8") throw new Error(`its encoding is ${encoding}. Use a database made with ENCODING 'UTF8'`);
  const format = hasFormat ? (await client.query("SELECT version FROM triggerfish_web.format")).rows[0].version : 0;
  if (format > MIGRATIONS.length) throw newerStore(format, MIGRATIONS.length);
  return { hasSchema, format };
}

function notOwner(format: number, cause: unknown): Error {
  const advice = 'Run "triggerfish-web session list" once as the role that owns its tables';
  return new Error(`it is in format ${format}, and this role may not upgrade it (${messageOf(cause)}). ${advice}`, {
    cause,
  });
}

/** Brings the schema to the current format, in one transaction. After a failure the connection must be dropped. */
export async function migrate(client: pg.ClientBase): Promise<void> {
  const slowly = (sql: string): Promise<unknown> => send(client, [sql], SLOW_WAIT_MS);
  if ((await formatOf(client)).format === MIGRATIONS.length) return;
  await client.query(`${BEGIN}; SET LOCAL lock_timeout = 0`);
  await slowly(`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`);
  const { hasSchema, format } = await formatOf(client);
  // Another replica has done it meanwhile, perhaps as the only role that may.
  if (format === MIGRATIONS.length) return void (await client.query("COMMIT"));
  // IF NOT EXISTS would still ask for the right to create one, which the owner of a ready-made schema may lack.
  if (!hasSchema) await client.query("CREATE SCHEMA triggerfish_web");
  await client.query("SET LOCAL search_path = triggerfish_web");
  try {
    for (const migration of MIGRATIONS.slice(format)) await slowly(migration);
  } catch (error) {
    throw format > 0 && codeOf(error) === "42501" ? notOwner(format, error) : error;
  }
  await client.query(`UPDATE format SET version = ${MIGRATIONS.length}; COMMIT`);
}
