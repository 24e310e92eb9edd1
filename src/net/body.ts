import { type Transform, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createBrotliDecompress, createGunzip, createInflate, createInflateRaw } from "node:zlib";
import { codeOf, ToolError } from "../core/errors.js";
import type { HttpResponse } from "./exchange.js";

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
  let { head } = limits;
  let ending: Body["ending"] = "whole";
  const inspect = (): void => {
    head?.inspect(Buffer.concat(chunks).subarray(0, head.bytes));
    head = undefined;
  };
  const collector = new Writable({
    highWaterMark: 1 << 30,
    write(chunk: Buffer, _encoding, done) {
      chunks.push(chunk);
      size += chunk.length;
      try {
        if (head && size >= head.bytes) inspect();
        done(size > limits.maxBytes ? new RangeError("The body is over its limit.") : null);
      } catch (error) {
        done(error as Error);
      }
    },
  });
  try {
    const source: AsyncIterableIterator<Buffer> = response.body[Symbol.asyncIterator]();
    const first = await source.next();
    if (!first.done) {
      const codings = String(response.headers["content-encoding"] ?? "")
        .toLowerCase()
        .split(",")
        .reverse()
        .slice(0, MAX_CODINGS);
      const decoders = codings.flatMap((coding, index) =>
        decodersFor(coding.trim(), index === 0 ? first.value : undefined),
      );
      const whole = async function* (): AsyncGenerator<Buffer> {
        yield first.value;
        yield* source;
      };
      await pipeline([whole(), ...decoders, collector] as unknown as NodeJS.ReadWriteStream[]);
    }
    if (response.wasCut()) ending = "cut";
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof ToolError) throw error;
    if (size === 0) {
      const message = `The answer was cut off or could not be decompressed (${codeOf(error)}). Try again, or use another source.`;
      throw new ToolError("network_error", message, { retryable: true, cause: error });
    }
    ending = size > limits.maxBytes ? "over" : "cut";
  } finally {
    response.body.destroy();
  }
  inspect();
  // The list is emptied, since the response's listeners would keep the chunks alive for as long as the caller keeps it.
  return { bytes: Buffer.concat(chunks.splice(0), Math.min(size, limits.maxBytes)), ending };
}
