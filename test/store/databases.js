// Each kind of database as someone sees it who can write to it and has no key.
import Database from "libsql";
import { query } from "../support/postgres.js";

const COLUMNS = "call_id, time, session, verdict, record, seal, kept";

const copying =
  (columns, overriding = "") =>
  (from, to, table = "audit") =>
    `INSERT INTO audit (position, ${columns}) ${overriding} SELECT ${to}, ${columns} FROM ${table} WHERE position = ${from}`;

export const SQLITE = {
  head: "sealing",
  restartPositions: "DELETE FROM sqlite_sequence",
  copy: copying(`${COLUMNS}, format`),
  // Each would be read back as the text that was sealed, and be passed over by a filter.
  ownEdits: ["session = session || char(0)", "session = CAST(session AS BLOB)", "session = CAST(x'73ff' AS TEXT)"],
  async run(path, sql) {
    const database = new Database(path);
    try {
      database.exec(sql);
    } finally {
      database.close();
    }
  },
};

export const POSTGRES = {
  head: "format",
  restartPositions: "ALTER TABLE audit ALTER position RESTART",
  copy: copying(`${COLUMNS}, taint_before, taint_after`, "OVERRIDING SYSTEM VALUE"),
  ownEdits: ["taint_before = 1", "taint_after = 1", "taint_after = NULL"],
  run: (url, sql) => query(url, `BEGIN; SET LOCAL search_path = triggerfish_web; ${sql}; COMMIT`),
};
