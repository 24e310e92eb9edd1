import { promisify } from "node:util";
import { inflateRaw } from "node:zlib";

type Inflated = { buffer: Buffer; engine: { bytesWritten: number } };

const TRAILER_BYTES = 8;
/** A stream may be several joined together. Each costs a decompressor, so a crowd of tiny ones is not read again. */
const MAX_MEMBERS = 16;
/** More than the streams can have held when they failed. */
const MAX_DROPPED_BYTES = 1024 * 1024;

/** RFC 1952, 2.3: ten bytes, then extra data, a name, a comment and a checksum, as the flags say. */
function headerLength(member: Buffer): number {
  const flags = member[3] ?? 0;
  let length = flags & 4 ? 12 + member.readUInt16LE(10) : 10;
  for (const flag of [8, 16]) if (flags & flag) length = member.indexOf(0, length) + 1 || member.length;
  return flags & 2 ? length + 2 : length;
}

/**
 * The content of a whole gzip stream that has other bytes after it, or undefined if it is not that. Browsers and curl
 * ignore such bytes, while Node's gunzip fails on them and drops the end of its output. `bytesSoFar` is what it gave.
 */
export async function beforeTrailingBytes(sent: Buffer, bytesSoFar: number): Promise<Buffer | undefined> {
  const members: Buffer[] = [];
  let [rest, room] = [sent, bytesSoFar + MAX_DROPPED_BYTES];
  try {
    while (rest[0] === 0x1f && rest[1] === 0x8b) {
      if (members.length === MAX_MEMBERS) return undefined;
      const data = rest.subarray(headerLength(rest));
      const inflated = await promisify(inflateRaw)(data, { info: true, maxOutputLength: room });
      const { buffer, engine } = inflated as unknown as Inflated;
      members.push(buffer);
      room -= buffer.length;
      rest = data.subarray(engine.bytesWritten + TRAILER_BYTES);
    }
  } catch {
    return undefined;
  }
  return members.length > 0 && rest.length > 0 ? Buffer.concat(members) : undefined;
}
