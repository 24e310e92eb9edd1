import { escapeRegExp } from "../core/text.js";
import { patternOf, type Redaction, redact } from "./redact.js";
import { percentDecode } from "./urls.js";
import { readingsOf } from "./views.js";

/** Shorter strings occur in ordinary pages by chance. */
const MIN_LENGTH = 6;
/** Each is looked for in every page, so a key that changes every hour must not pile up. */
const MAX_RETIRED_EARLIER = 32;

/** A secret inside a longer text encodes differently at each alignment. These are the stretches that depend on it alone. */
function radixForms(bytes: Buffer, alphabet: string): string[] {
  const width = Math.log2(alphabet.length);
  const bits = [...bytes].map((byte) => byte.toString(2).padStart(8, "0")).join("");
  const skips = new Set([0, 8, 16, 24, 32].map((before) => (width - (before % width)) % width));
  return [...skips].map((skip) =>
    (bits.slice(skip).match(new RegExp(`.{${width}}`, "g")) ?? [])
      .map((group) => alphabet[Number.parseInt(group, 2)])
      .join(""),
  );
}

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const ALPHANUMERICS = `${LETTERS}${LETTERS.toLowerCase()}0123456789`;
const ALPHABETS = [`${ALPHANUMERICS}+/`, `${ALPHANUMERICS}-_`, `${LETTERS}234567`, "0123456789abcdef"];

function rot13(text: string): string {
  return text.replace(/[a-z]/gi, (letter) => LETTERS[(LETTERS.indexOf(letter.toUpperCase()) + 13) % 26] as string);
}

function formsOf(secret: string): string[] {
  const encoded = ALPHABETS.flatMap((alphabet) => radixForms(Buffer.from(secret), alphabet));
  // A secret that holds something like an escape or a tag reads differently once those around it are undone.
  const readings = readingsOf(secret);
  return [
    ...readings.filter(({ length }) => length >= MIN_LENGTH),
    [...secret].reverse().join(""),
    rot13(secret),
    ...encoded,
  ];
}

/** Drops what a sender could vary at no cost: letter case, character width and separators. */
function skeletonOf(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "");
}

export function holdsAnyOf(text: string, skeletons: readonly string[]): boolean {
  if (skeletons.length === 0) return false;
  const once = percentDecode(text);
  // In a URL's path a backslash becomes a slash.
  const escapes = once.replace(/[/%](?=u[\da-f]{4}|x[\da-f]{2})/gi, "\\");
  const spellings = new Set([text, once, escapes, percentDecode(percentDecode(once))]);
  return [...spellings]
    .flatMap(readingsOf)
    .map(skeletonOf)
    .some((skeleton) => skeletons.some((secret) => skeleton.includes(secret)));
}

/** The configured keys and credentials, which must neither leave nor be shown. */
export class Secrets {
  /** Empty when there is nothing to hide. */
  readonly redactions: readonly Redaction[];
  /** Every form of every secret, without letter case or separators. */
  readonly skeletons: readonly string[];

  readonly #current: readonly string[];
  /** The latest first. */
  readonly #retired: readonly string[];

  constructor(current: readonly string[], retired: readonly string[] = []) {
    this.#current = current;
    this.#retired = retired;
    const values = [...current, ...retired];
    const forms = [...new Set(values.filter((value) => value.length >= MIN_LENGTH).flatMap(formsOf))];
    const anyForm = new RegExp(
      forms
        .sort((a, b) => b.length - a.length)
        .map(escapeRegExp)
        .join("|"),
      "i",
    );
    this.redactions = forms.length > 0 ? [{ pattern: patternOf(anyForm), replacement: "[SECRET]" }] : [];
    this.skeletons = forms.map(skeletonOf).filter((skeleton) => skeleton.length >= MIN_LENGTH - 1);
  }

  /**
   * These, and those that they replace at a reload. An old key may still be valid, and a held page or a server's list
   * of tools may still quote it. The `worthless` ones are let go.
   */
  succeeding(before: Secrets, worthless: readonly string[]): Secrets {
    const leftOut = new Set([...this.#current, ...worthless]);
    const earlier = new Set([...before.#current, ...before.#retired.slice(0, MAX_RETIRED_EARLIER)]);
    const retired = [...earlier].filter((value) => !leftOut.has(value));
    return retired.length > 0 ? new Secrets(this.#current, retired) : this;
  }

  /** Whether a URL or query carries a secret: plain, escaped, Base64, Base32, hex, reversed or ROT13, even split up. */
  occurIn(text: string): boolean {
    return holdsAnyOf(text, this.skeletons);
  }

  /** For messages and records. A text that would still give a secret away is withheld whole. */
  scrub(text: string): string {
    if (!this.occurIn(text)) return text;
    const scrubbed = redact(text, this.redactions).text;
    return this.occurIn(scrubbed) ? "[SECRET]" : scrubbed;
  }
}
