// RFC 9309, 2.2.2: a rule and a URL are brought to one spelling before they are compared.

const PERCENT = 0x25;
const STAR = 0x2a;
const QUESTION = 0x3f;
const HEX = Buffer.from("0123456789ABCDEF");

function tableOf(characters: RegExp): boolean[] {
  return Array.from({ length: 256 }, (_, byte) => characters.test(String.fromCharCode(byte)));
}

/** Spelled as themselves, even where they came escaped. `*` and `$` are left out, since they are a rule's operators. */
const PLAIN = tableOf(/[\w.~:@!'()+,;[\]-]/);
/** These divide a URL, so an escaped one means something else, and each stays as it came. So does a stray `%`. */
const DIVIDER = tableOf(/[/?&=%]/);
/** Within a query these divide nothing: `?to=a/b` is `?to=a%2Fb`. */
const DIVIDER_OF_PATHS = tableOf(/[/?]/);
const DIGIT_VALUES = Array.from({ length: 256 }, (_, byte) => Number.parseInt(String.fromCharCode(byte), 16));

interface Spelling {
  /** For a rule, whose stars are wildcards. */
  readonly keepStars: boolean;
  /** Unescapes `/` and `?` after the first `?`. */
  readonly openQuery: boolean;
}

/** `octets` has one character for each byte. The result is ASCII, with escapes in upper case. */
export function respell(octets: string, { keepStars, openQuery }: Spelling): string {
  const digitAt = (index: number): number => DIGIT_VALUES[octets.charCodeAt(index) || 0] as number;
  const spelled = Buffer.allocUnsafe(3 * octets.length);
  let length = 0;
  let isInQuery = false;
  for (let index = 0; index < octets.length; index++) {
    let byte = octets.charCodeAt(index);
    const unescaped = byte === PERCENT ? 16 * digitAt(index + 1) + digitAt(index + 2) : Number.NaN;
    let isBare: boolean | undefined;
    if (Number.isNaN(unescaped)) {
      isBare = PLAIN[byte] || DIVIDER[byte] || (keepStars && byte === STAR);
      isInQuery ||= openQuery && byte === QUESTION;
    } else {
      byte = unescaped;
      index += 2;
      isBare = PLAIN[byte] || (isInQuery && DIVIDER_OF_PATHS[byte]);
    }
    if (isBare) {
      spelled[length++] = byte;
    } else {
      spelled[length++] = PERCENT;
      spelled[length++] = HEX[byte >> 4] as number;
      spelled[length++] = HEX[byte & 15] as number;
    }
  }
  return spelled.toString("latin1", 0, length);
}
