// What the first bytes of a packed file can tell.
import { constants, gunzipSync } from "node:zlib";

const ZIP = { kind: "zip", mediaType: "application/zip" } as const;
const OLE = { kind: "ole", mediaType: "application/x-ole-storage" } as const;

const ZIPPED_DOCUMENT_TYPE =
  /^application\/(?:epub|vnd\.(?:openxmlformats-officedocument|oasis\.opendocument)|vnd\.ms-.*macroenabled)/;
const DOCUMENT_ENTRY =
  /^(?:\[Content_Types\]|mimetype$|(?:_rels|docProps|customXml|word|xl|ppt|META-INF|OE?B?PS|EPUB)\/|(?:content|meta|styles)\.xml$)/;
const ARCHIVE_FILE = /\.(?:zip|whl|egg)$/i;
const PROGRAM_FILE = /\.(?:jar|war|apk|msi|nupkg|vsix|xpi)$/i;
/** Where a zip entry's header has the length of its name, and the name. */
const NAME_LENGTH_AT = 26;
const NAME_AT = 30;

/**
 * The container that may hold a document. A zip file's entries come in any order, so it is ruled out this early only
 * when its address calls it something else. Bytes that are not what `declared` promises are a document that is damaged.
 */
export function containerOf(head: Buffer, declared: string, path: string): typeof ZIP | typeof OLE | undefined {
  if (ZIPPED_DOCUMENT_TYPE.test(declared) && !isOle(head)) return { ...ZIP };
  if (PROGRAM_FILE.test(path)) return undefined;
  if (isOle(head)) return { ...OLE };
  if (head.length < NAME_AT || head.toString("latin1", 0, 4) !== "PK\x03\x04") return undefined;
  const firstEntry = head.toString("latin1", NAME_AT, NAME_AT + head.readUInt16LE(NAME_LENGTH_AT));
  return firstEntry === "" || (ARCHIVE_FILE.test(path) && !DOCUMENT_ENTRY.test(firstEntry)) ? undefined : { ...ZIP };
}

const isOle = (head: Buffer): boolean => head.toString("hex", 0, 8) === "d0cf11e0a1b11ae1";

/** The first characters inside a gzip file, or "" if it is none. A kilobyte unpacks to a megabyte at most. */
export function gzippedStart(head: Buffer, byteCount: number): string {
  if (head[0] !== 0x1f || head[1] !== 0x8b) return "";
  try {
    return gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH }).toString("utf8", 0, byteCount);
  } catch {
    return "";
  }
}
