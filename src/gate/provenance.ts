import { hostname } from "node:os";
import { oneLine } from "../core/text.js";
import type { Caller } from "../policy/caller.js";
import type { Policy } from "../policy/policy.js";
import type { Provenance } from "../store/store.js";

const MAX_CLIENT_CHARS = 200;

/** Who makes a session's calls, and through what. */
export interface Asker {
  readonly caller?: Caller;
  readonly client?: Provenance["client"];
}

/** In a container, the host name is the pod's or the container's. */
const REPLICA = `${hostname()}:${process.pid}`;

/** What every audit record says of its origin. A client chooses its own words, so they are cut and scrubbed. */
export function provenanceOf({ caller, client = {} }: Asker, { hash, secrets }: Policy): Provenance {
  const said = Object.entries(client).flatMap(([name, text]) =>
    text ? [[name, oneLine(secrets.scrub(text.slice(0, 5 * MAX_CLIENT_CHARS)), MAX_CLIENT_CHARS).toWellFormed()]] : [],
  );
  return {
    ...(caller && { caller: caller.name }),
    ...(said.length > 0 && { client: Object.fromEntries(said) }),
    replica: REPLICA,
    policyHash: hash,
  };
}
