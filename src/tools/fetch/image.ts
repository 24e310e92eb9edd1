import { subtle } from "node:crypto";
import { ToolError } from "../../core/errors.js";
import { unsupportedContent } from "../../extract/formats.js";
import { sniff } from "../../extract/sniff.js";
import type { DownloadContext, Page } from "./types.js";

/** The types that model APIs take. */
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/** In base64 this stays under 5 MB, which is the most that some of them accept. */
export const MAX_IMAGE_BYTES = 3.5 * 1024 * 1024;

/** By the bytes alone: an API refuses a whole request over one image whose type is wrong. */
export function imageTypeOf(head: Uint8Array): string | undefined {
  const { mediaType } = sniff(head, {});
  return IMAGE_TYPES.includes(mediaType) ? mediaType : undefined;
}

export function checkImageSize(mediaType: string, bytes: number): void {
  if (bytes <= MAX_IMAGE_BYTES) return;
  const message = `This image (${mediaType}) is too large to show: the limit is 3.5 MB. Look for a smaller version.`;
  throw new ToolError("unsupported_content", message);
}

/** Throws unless policy lets an image from this address be shown. */
export function admitImage(url: URL, mediaType: string, bytes: number | undefined, context: DownloadContext): void {
  const { gate, trail } = context;
  if (gate.mayShowImage(url, trail.label.level)) return;
  const refused = unsupportedContent(mediaType, bytes);
  if (gate.profile.policy.images === false) throw refused;
  const hint = "Policy cannot look into an image; the operator can allow them with web.fetch.images.";
  throw new ToolError(refused.code, `${refused.message} ${hint}`);
}

/** A document with no text, whose version is the SHA-256 of the image. */
export async function imagePage(bytes: Buffer, mediaType: string): Promise<Page> {
  const version = Buffer.from(await subtle.digest("SHA-256", bytes as Buffer<ArrayBuffer>)).toString("hex");
  return {
    title: "",
    content: "",
    image: { mediaType, base64: bytes.toString("base64") },
    warnings: [],
    syntax: "verbatim",
    anchors: { names: "[]", offsets: new Int32Array() },
    version,
    contentHash: version,
    linkMarks: [],
    hasMoreLinks: false,
  };
}
