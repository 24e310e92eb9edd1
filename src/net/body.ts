import { type Transform, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createBrotliDecompress, createGunzip, createInflate, createInflateRaw } from "node:zlib";
import { codeOf, ToolError } from "../core/errors.js";
import type { HttpResponse } from "./exchange.js";
import { beforeTrailingBytes } from "./gzip.js";

export const ACCEPT_ENCODING = "gzip, deflate, br";
const MAX_CODINGS = 3;
/** Each chunk costs a trip to the thread pool, and zlib's default size would cut a usual page into 20. */
const DECODING = { chunkSize: 128 * 1024 };

export interface Body {
  readonly bytes: Buffer;
  /** "cut": the server or the connection ended it early. "over": it passed `maxBytes`, and the rest was not read. */
  readonly ending: "whole" | "cut" | "over";
}

export interface BodyLimits {
  /** Counted after decompression. */
  readonly maxBytes: number;
  /** Sees the first `bytes` bytes, or all of a shorter body, and throws to end the download. */
  readonly head?: { readonly bytes: number; inspect(head: Buffer): void };
  /** Is told each size that the body reaches. The download waits for a promise that it returns. */
  readonly reserve?: (bytes: number) => Promise<unknown> | undefined;
}

/** `first` is the start of the encoded bytes where it is known, since servers mislabel what they send. */
function decodersFor(coding: string, first: Buffer | undefined): Transform[] {
  switch (coding) {
    case "gzip":
    case "x-gzip":
      return first && first[0] !== 0x1f ? [] : [createGunzip(DECODING)];
    case "deflate":
      // RFC 9110 asks for a zlib wrapper, whose low four bits are 8, but many servers leave it out.
      return [first && ((first[0] ?? 0) & 0x0f) !== 8 ? createInflateRaw(DECODING) : createInflate(DECODING)];
    case "br":
      return [createBrotliDecompress(DECODING)];
    case "zstd":
    case "compress":
      throw new ToolError(
        "unsupported_content",
        `The server compressed its answer with ${coding}, which was not offered. Use another source.`,
      );
    default:
      // As in browsers: "identity", or a charset in the wrong header.
      return [];
  }
}

/** Reads and decompresses a body within its limits. */
export async function readBody(response: HttpResponse, limits: BodyLimits, signal: AbortSignal): Promise<Body> {
  const chunks: Buffer[] = [];
  let size = 0;
  const { maxBytes, reserve } = limits;
  let { head } = limits;
  let ending: Body["ending"] = "whole";
  const inspect = (): void => {
    head?.inspect(Buffer.concat(chunks).subarray(0, head.bytes));
    head = undefined;
  };
  const collector = new Writable({
    // Above any one chunk, so that the stream pauses only while the body waits for room.
    highWaterMark: 2 * DECODING.chunkSize,
    write(chunk: Buffer, _encoding, done) {
      chunks.push(chunk);
      size += chunk.length;
      try {
        if (head && size >= head.bytes) inspect();
        if (size > maxBytes) throw new RangeError("The body is over its limit.");
        const waiting = reserve?.(size);
        if (waiting) waiting.then(() => done(), done);
        else done();
      } catch (error) {
        done(error as Error);
      }
    },
  });
  const codings = String(response.headers["content-encoding"] ?? "")
    .toLowerCase()
    .split(",")
    .reverse()
    .slice(0, MAX_CODINGS);
  /** The bytes as they were sent, kept while they may be gzip that has to be read again. */
  let sent: Buffer[] | undefined = codings.length === 1 && codings[0]?.endsWith("gzip") ? [] : undefined;
  let sentBytes = 0;
  try {
    const source: AsyncIterableIterator<Buffer> = response.body[Symbol.asyncIterator]();
    const first = await source.next();
    if (!first.done) {
      const decoders = codings.flatMap((coding, index) =>
        decodersFor(coding.trim(), index === 0 ? first.value : undefined),
      );
      const whole = async function* (): AsyncGenerator<Buffer> {
        for (let next: IteratorResult<Buffer> = first; !next.done; next = await source.next()) {
          sentBytes += next.value.length;
          if (sentBytes > maxBytes) sent = undefined;
          if (sent?.push(next.value)) await reserve?.(sentBytes);
          yield next.value;
        }
      };
      await pipeline([whole(), ...decoders, collector] as unknown as NodeJS.ReadWriteStream[]);
    }
    if (response.wasCut()) ending = "cut";
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof ToolError) throw error;
    const isGzipFault = sent && codeOf(error)?.startsWith("Z_");
    const content = isGzipFault && (await beforeTrailingBytes(Buffer.concat(sent ?? []), size));
    if (content) {
      chunks.splice(0, chunks.length, content);
      size = content.length;
      if (size > maxBytes) ending = "over";
    } else if (size === 0) {
      const message = `The answer was cut off or could not be decompressed (${codeOf(error)}). Try again, or use another source.`;
      throw new ToolError("network_error", message, { retryable: true, cause: error });
    } else {
      ending = size > maxBytes ? "over" : "cut";
    }
  } finally {
    response.body.destroy();
  }
  inspect();
  sent = undefined;
  // The lists are emptied, or the response's listeners would keep their chunks alive as long as the response.
  return { bytes: Buffer.concat(chunks.splice(0), Math.min(size, maxBytes)), ending };
}
