import { posix } from "node:path";
import AdmZip from "adm-zip";
import { codeOf } from "../../core/errors.js";
import { decodeText } from "../decode.js";
import { damagedError, encryptedError, swollenError } from "./errors.js";
import { parseXml, type XmlElement } from "./xml.js";

const MAX_UNPACKED_MB = 100;
const MAX_UNPACKED_BYTES = MAX_UNPACKED_MB * 2 ** 20;
const MAX_ENTRIES = 20_000;
/** An element takes about 200 bytes here, and as many again in the Office library. */
const MAX_ELEMENTS = 2_000_000;

/** The zip library makes an entry for each folder of a path, in time that grows with the square of its depth. */
const FLAT_NAMES: AdmZip.ZipTextDecoder = {
  efs: true,
  encode: (name) => Buffer.from(name.replaceAll("\\", "/")),
  decode: (name) => Buffer.from(name).toString().replaceAll("/", "\\"),
};

/** A zip file whose entries are unpacked on demand, within one allowance. Names are matched whatever their case. */
export class Archive {
  readonly #entries = new Map<string, AdmZip.IZipEntry>();
  #swelling = 0;
  #bytesLeft = MAX_UNPACKED_BYTES;
  #elementsLeft = MAX_ELEMENTS;

  constructor(bytes: Uint8Array) {
    try {
      const zip = new AdmZip(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), { decoder: FLAT_NAMES });
      // With more entries it is no document, and so is left looking empty.
      for (const entry of zip.getEntryCount() > MAX_ENTRIES ? [] : zip.getEntries()) {
        this.#entries.set(entry.entryName.replaceAll("\\", "/").toLowerCase(), entry);
        this.#swelling += Math.max(0, entry.header.size - entry.header.compressedSize);
      }
    } catch (cause) {
      throw damagedError("Office, EPUB or zip file", cause);
    }
  }

  has(name: string): boolean {
    return this.#entries.has(name.toLowerCase());
  }

  /** Each reading counts against the allowance, since a small book can list one chapter a million times. */
  read(name: string): Buffer {
    const entry = this.#entries.get(name.toLowerCase());
    if (!entry) throw damagedError();
    const { encrypted, size, compressedSize } = entry.header;
    if (encrypted) throw encryptedError();
    this.#bytesLeft -= Math.max(size, compressedSize);
    if (this.#bytesLeft < 0 || this.#swelling > MAX_UNPACKED_BYTES) {
      throw swollenError(`unpacks to more than the limit of ${MAX_UNPACKED_MB} MB`);
    }
    try {
      return entry.getData();
    } catch (cause) {
      if (codeOf(cause) !== "ERR_BUFFER_TOO_LARGE") throw damagedError("document", cause);
      throw swollenError("unpacks to a larger size than it declares, so it is damaged or built to swell", cause);
    }
  }

  xml(name: string): XmlElement {
    const { root, isWhole } = this.startOfXml(name);
    if (!isWhole) throw swollenError(`has more than the limit of ${MAX_ELEMENTS} XML elements`);
    return root;
  }

  /** As much of an entry as the limit on elements allows. */
  startOfXml(name: string): { root: XmlElement; isWhole: boolean } {
    const parsed = parseXml(decodeText(this.read(name), { kind: "xml" }), this.#elementsLeft);
    this.#elementsLeft -= parsed.elementCount;
    return parsed;
  }

  /** For an entry that the text can do without, such as the one with the title. */
  xmlIfSound(name: string | undefined): XmlElement | undefined {
    try {
      return name === undefined ? undefined : this.xml(name);
    } catch {
      return undefined;
    }
  }

  /** The name of the entry that a reference in the entry `from` leads to. */
  locate(reference: string, from: string): string {
    const path = reference.replace(/[#?].*/s, "");
    const name = posix.resolve("/", posix.dirname(from), path).slice(1);
    if (this.has(name)) return name;
    try {
      return decodeURIComponent(name);
    } catch {
      return name;
    }
  }
}

/** A zip file of these entries, not compressed. */
export function pack(entries: Iterable<[name: string, content: Buffer | string]>): Buffer {
  const zip = new AdmZip({ noSort: true });
  for (const [name, content] of entries) zip.addFile(name, content).header.method = 0;
  return zip.toBuffer();
}
