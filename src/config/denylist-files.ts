import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { digest } from "../core/digest.js";
import { codeOf, messageOf } from "../core/errors.js";
import { oneLine } from "../core/text.js";
import { HostList } from "../policy/host-list.js";
import type { Credentials } from "./credentials.js";
import { readText } from "./files.js";
import { configError } from "./problems.js";

const MAX_BYTES = 64 * 1024 * 1024;
/** What starts a line of a hosts file. */
const ADDRESS = /^(?:\d+(?:\.\d+){3}|0|[\da-f]*:[\da-f]*:[\da-f:.]*(?:%\w+)?)$/i;
/** Nearly every line of a published list is one host, alone or after 0.0.0.0, and needs no splitting. */
const COMMON_LINE = /(?:0\.0\.0\.0 |127\.0\.0\.1[ \t])?(?=[^\s#]+\n)/y;

export interface DenylistFile {
  readonly hosts: HostList;
  /** Of the file's text. */
  readonly hash: string;
  readonly isEmpty: boolean;
}

function addLine(hosts: HostList, line: string): void {
  const comment = line.indexOf("#");
  // In the lists of ad blockers, `example.com##.banner` hides an element, and must not be taken for the whole host.
  if (comment > 0 && /^\S#[#@?$]/.test(line.slice(comment - 1))) throw new Error("this is an ad blocker's rule.");
  const words = (comment < 0 ? line : line.slice(0, comment)).trim().split(/\s+/);
  if (words.length > 1 && !ADDRESS.test(words.shift() as string))
    throw new Error("write one host or pattern, or an address and then its hosts.");
  for (const word of words) if (word) hosts.add(word);
}

async function readList(file: string): Promise<DenylistFile> {
  const text = await stat(file)
    .then(({ size }) => (size > MAX_BYTES ? Promise.reject(new Error("it is larger than 64 MiB")) : readText(file)))
    .catch((error: unknown) => {
      throw new Error(
        `${file} ${codeOf(error) === "ENOENT" ? "does not exist" : `cannot be read: ${messageOf(error)}`}`,
      );
    });
  // The model reads this name in a refusal, so it has no folder.
  const hosts = new HostList(basename(file));
  for (let [start, line] = [0, 1]; start < text.length; line++) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    try {
      COMMON_LINE.lastIndex = start;
      if (COMMON_LINE.test(text)) hosts.add(text.slice(COMMON_LINE.lastIndex, end - 1));
      else addLine(hosts, text.slice(start, end));
    } catch (error) {
      throw new Error(`${file}, line ${line}: ${oneLine(messageOf(error), 300)}`);
    }
    start = end;
  }
  return { hosts, hash: digest(text), isEmpty: !/\S/.test(text) };
}

/** Throws a ConfigError that names the file and its first bad line. */
export async function readDenylistFiles(
  names: readonly string[],
  credentials: Credentials,
  written: unknown,
): Promise<DenylistFile[]> {
  const lists = [];
  for (const [index, name] of names.entries()) {
    const path = ["web", "domains", "denylist_files", index];
    const list = await readList(await credentials.fileToRead(path, name)).catch((error: unknown) => {
      throw configError(written, [{ path, message: messageOf(error) }]);
    });
    lists.push(list);
  }
  return lists;
}
