import { dirname } from "node:path";
import { messageOf } from "../core/errors.js";
import { percentDecode } from "../policy/urls.js";
import { expandPath } from "./files.js";
import { configError, locate, type Path } from "./problems.js";
import { isReference, referenceTo, resolveReference, splitHeader } from "./references.js";
import { secretsInSetting } from "./server-secrets.js";
import type { FileStamps } from "./stamps.js";

const HARMLESS_HEADER =
  /^(?:accept(?:-.*)?|user-agent|content-type|cache-control|origin|referer|from|x-requested-with|.*-version)$/i;
const CREDENTIAL_HEADER = /auth|cookie|credential|key|pass|secret|session|token/i;
/** Such as "postgres", "ollama" or "not-needed". Hiding these would blank ordinary words in every page. */
const PLACEHOLDER = /^[a-z-]{1,10}$/i;
const MIN_COOKIE_SECRET = 12;

/** The parts of a header's value that would be enough to impersonate the operator. */
function secretsInHeader(name: string, value: string): string[] {
  if (/^cookie$/i.test(name)) {
    const values = value.split(";").map((pair) => pair.slice(pair.indexOf("=") + 1).trim());
    return [value, ...values.filter((part) => part.length >= MIN_COOKIE_SECRET)];
  }
  const [, scheme = "", token] = /^([a-z-]+) +(\S+)$/i.exec(value) ?? [];
  if (!token) return [value];
  if (!/^basic$/i.test(scheme)) return [token];
  const login = Buffer.from(token, "base64").toString();
  return [token, login, ...[login.slice(login.indexOf(":") + 1)].filter((password) => !PLACEHOLDER.test(password))];
}

/** Resolves the config's secret references, and collects every value that must be kept in. */
export class Credentials {
  readonly secrets: string[] = [];
  /** The environment variables that gave a value. A process started without them would behave otherwise. */
  readonly variables = new Set<string>();
  readonly #written: unknown;
  readonly #files: FileStamps | undefined;

  /** `files` is told of each file before it is read. */
  constructor(written: unknown, files?: FileStamps) {
    this.#written = written;
    this.#files = files;
  }

  /** A variable that stands in for a key of the config. Its lower-case name wins, as with curl. */
  variable(name: string): string | undefined {
    const found = [name.toLowerCase(), name].find((spelling) => process.env[spelling]?.trim());
    if (found) this.variables.add(found);
    return found && process.env[found]?.trim();
  }

  /** A key that travels in a header. */
  async key(path: Path, value: string, { mayBePlaceholder = false } = {}): Promise<string> {
    const key = await this.#line(path, value);
    if (!(mayBePlaceholder && PLACEHOLDER.test(key))) this.secrets.push(key);
    return key;
  }

  /** A header's value, in which a reference may follow a scheme or a cookie's name: `Bearer env:WIKI_TOKEN`. */
  async header(path: Path, name: string, value: string): Promise<string> {
    const [prefix, rest] = splitHeader(value);
    const resolved = prefix + (await this.#line(path, rest));
    const isHarmless = HARMLESS_HEADER.test(name) || (PLACEHOLDER.test(value) && !CREDENTIAL_HEADER.test(name));
    if (resolved !== value || !isHarmless) this.secrets.push(...secretsInHeader(name, resolved));
    return resolved;
  }

  /** A URL that may hold a password. */
  async url(path: Path, value: string): Promise<string> {
    const resolved = await this.#resolve(path, value);
    const address = resolved.includes("://") ? resolved : `http://${resolved}`;
    const url = URL.parse(address);
    const password = percentDecode(url?.password ?? "") || url?.searchParams.get("password");
    if (password) this.secrets.push(PLACEHOLDER.test(password) ? `${url?.username}:${password}` : password);
    return resolved;
  }

  /** A variable or argument for a server's program, which may be a credential or a plain setting. */
  async setting(path: Path, name: string, value: string): Promise<string> {
    const [prefix, rest] = splitHeader(value);
    const resolved = await this.#resolve(path, rest);
    const source = referenceTo("env", rest) ? "variable" : isReference(rest) ? "vault" : "literal";
    this.secrets.push(...secretsInSetting(name, resolved.replace(/^-[\w-]+=/, ""), source));
    return prefix + resolved;
  }

  /** A relative path starts at the config file, so that it means the same from any working directory. */
  filePath(path: Path, value: string): string {
    return expandPath(value, this.#folderOf(path));
  }

  /** As `filePath`, for a file whose change should reload the config. */
  async fileToRead(path: Path, value: string): Promise<string> {
    const file = this.filePath(path, value);
    await this.#files?.note(file);
    return file;
  }

  #folderOf(path: Path): string | undefined {
    const file = locate(this.#written, path)?.file;
    return file && dirname(file);
  }

  async #line(path: Path, value: string): Promise<string> {
    const line = await this.#resolve(path, value);
    if (/^[\t -~]*$/.test(line)) return line;
    throw configError(this.#written, [{ path, message: "must be one line of ASCII, since it is sent in a header" }]);
  }

  async #resolve(path: Path, value: string): Promise<string> {
    const [variable, file] = [referenceTo("env", value), referenceTo("file", value)];
    if (variable) this.variables.add(variable);
    if (file) await this.fileToRead(path, file);
    return resolveReference(value, this.#folderOf(path)).catch((error: unknown) => {
      throw configError(this.#written, [{ path, message: messageOf(error) }]);
    });
  }
}
