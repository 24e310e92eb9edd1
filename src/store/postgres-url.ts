import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { codeOf } from "../core/errors.js";

type Tls = Exclude<pg.ClientConfig["ssl"], boolean | undefined>;

/** How to reach the server that a URL names. */
export interface Route {
  /** With TLS or without it, in the order in which to try them. */
  readonly ways: readonly pg.ClientConfig[];
  /** Set when we check more than psql would: what to write if the server fails that check. */
  readonly advice?: string;
}

/** psql's modes, and the driver's `no-verify`. */
const MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full", "no-verify"];
const NEAREST_COMPATIBLE: Record<string, string> = { allow: "prefer", "no-verify": "require" };
/** The values of the driver's `ssl` option. */
const SSL_MODES = new Map(
  Object.entries({ true: "require", 1: "require", false: "disable", 0: "disable", "no-verify": "no-verify" }),
);
/** Kept from the driver, which would let them override our settings. */
const TLS_OPTION = /^(?:ssl.*|uselibpqcompat)$/;
/** The driver ignores these, and would connect somewhere else than psql, or with less protection. */
const UNSUPPORTED =
  /^(?:dbname|hostaddr|service|sslcrldir|require_auth|requirepeer)=.|^(?:gssencmode=require|requiressl=1)$/;
/** Where psql looks for each file when the URL and the environment name none, in ~/.postgresql. */
const FILES = { sslrootcert: "root.crt", sslcrl: "root.crl", sslcert: "postgresql.crt", sslkey: "postgresql.key" };

type Options = ReadonlyMap<string, string>;

/** The mode that the URL or the environment asks for, if either does. */
function askedMode(options: Options): string | undefined {
  const impliesTls = ["sslrootcert", "sslcert", "sslkey"].some((name) => options.has(name));
  const ssl = options.get("ssl") ?? (options.get("sslnegotiation") === "direct" ? "true" : undefined);
  const mode = options.get("sslmode") ?? (impliesTls ? "require" : ssl && (SSL_MODES.get(ssl) ?? "unknown"));
  const asked = mode ?? (process.env.PGSSLMODE || (process.env.PGSSLROOTCERT === "system" ? "verify-full" : undefined));
  if (asked === undefined || MODES.includes(asked)) return asked;
  throw new Error(`${mode ? "sslmode" : "PGSSLMODE"} must be one of ${MODES.slice(0, -1).join(", ")}`);
}

function readPem(options: Options, name: keyof typeof FILES): string | undefined {
  const named = options.get(name) ?? (process.env[`PG${name.toUpperCase()}`] || undefined);
  const path = named ?? (process.env.HOME && join(process.env.HOME, ".postgresql", FILES[name]));
  if (!path || (!options.has(name) && !existsSync(path))) return undefined;
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    throw new Error(`the ${name} file ${path} cannot be read (${codeOf(error)})`);
  }
}

function tlsFor(mode: string, options: Options): Tls {
  const trustsSystem = (options.get("sslrootcert") ?? process.env.PGSSLROOTCERT) === "system";
  const ca = trustsSystem ? undefined : readPem(options, "sslrootcert");
  const cert = readPem(options, "sslcert");
  const tls: Tls = {
    ca,
    crl: ca && readPem(options, "sslcrl"),
    cert,
    key: cert && readPem(options, "sslkey"),
    passphrase: options.get("sslpassword"),
    minVersion: options.get("ssl_min_protocol_version") === "TLSv1.3" ? "TLSv1.3" : undefined,
  };
  if (mode === "no-verify") return { ...tls, rejectUnauthorized: false };
  // Anyone can get a certificate from a public authority, so with those only the host's name proves something.
  if (mode === "verify-full" || trustsSystem) return tls;
  if (ca !== undefined) return { ...tls, checkServerIdentity: () => undefined };
  if (mode === "verify-ca") throw new Error("sslmode=verify-ca needs the authority's certificate in sslrootcert");
  return { ...tls, rejectUnauthorized: false };
}

function waysFor(mode: string, options: Options): (Tls | false)[] {
  if (mode === "disable") return [false];
  const tls = tlsFor(mode, options);
  if (mode === "allow") return [false, tls];
  return mode === "prefer" ? [tls, false] : [tls];
}

/**
 * The driver checks the whole certificate in modes in which psql checks less or nothing, and stores rely on that. Falling
 * back when the check fails would help an impostor, so the URL has to ask for psql's meaning, with the driver's own option.
 */
function isStricterThanPsql(mode: string, options: Options): boolean {
  // Even with that option, the driver checks the certificate in the two modes that it has no psql meaning for.
  if (options.has("sslmode") && options.get("uselibpqcompat") === "true") return mode in NEAREST_COMPATIBLE;
  return mode === "allow" ? options.has("sslmode") : ["prefer", "require", "verify-ca"].includes(mode);
}

/** Reads the URL's TLS options, and psql's environment variables and files for them. Throws if they cannot be met. */
export function routeOf(url: string): Route {
  const [, address = "", query = ""] = /^([^?#]*)\??([^#]*)/s.exec(url) ?? [];
  const options = new Map([...new URLSearchParams(query)].filter(([, value]) => value !== ""));
  const [unsupported] = [...options].find(([name, value]) => UNSUPPORTED.test(`${name}=${value}`)) ?? [];
  if (unsupported) throw new Error(`the option ${unsupported} is not supported. Take it out of the URL`);

  const rest = query.split("&").filter((pair) => !TLS_OPTION.test([...new URLSearchParams(pair).keys()].join()));
  const common: pg.ClientConfig = {
    connectionString: `${address}?${rest.join("&")}`,
    sslnegotiation: options.get("sslnegotiation") as pg.ClientConfig["sslnegotiation"],
  };
  const asked = askedMode(options);
  // As in psql, a Unix socket never has TLS. The driver knows the host, which may come from an option or from PGHOST.
  if (new pg.Client({ ...common, ssl: true }).host.startsWith("/")) return { ways: [{ ...common, ssl: false }] };

  const isStricter = asked !== undefined && isStricterThanPsql(asked, options);
  const mode = isStricter ? "verify-full" : (asked ?? "prefer");
  // The driver binds a login to the channel when the server offers that, but cannot insist on it.
  const enableChannelBinding = options.get("channel_binding") === "require";
  if (enableChannelBinding && mode !== "verify-full")
    throw new Error("channel_binding=require is supported only with sslmode=verify-full");
  const ways = waysFor(mode, options).map((ssl) => ({ ...common, ssl, enableChannelBinding }));
  if (!isStricter) return { ways };
  const advice = `Unlike psql, we take sslmode=${asked} as verify-full. For psql's weaker meaning, put sslmode=${NEAREST_COMPATIBLE[asked] ?? asked}&uselibpqcompat=true in the URL`;
  return { ways, advice };
}
