import { codeAt, lengthOf } from "../code-at.js";
import { HASH_START, mix } from "../html/words.js";

const LEADING_WORDS = 28;
/** An ideograph says about as much as three Latin letters, and two of them make about a word. */
const IDEOGRAPH_SIZE = 3;

enum Character {
  Space,
  Letter,
  Capital,
  Digit,
  Stop,
  Comma,
  Currency,
  Other,
  Ideograph,
}

const CHARACTERS = new Uint8Array(0x10000).fill(Character.Letter);
CHARACTERS.fill(Character.Other, 0, 0xc0).fill(Character.Other, 0x2000, 0x3040).fill(Character.Other, 0xd800, 0xf900);
CHARACTERS.fill(Character.Space, 0, 33).fill(Character.Space, 0x2000, 0x2010);
CHARACTERS.fill(Character.Digit, 48, 58).fill(Character.Capital, 65, 91).fill(Character.Letter, 97, 123);
// Latin-1, Greek and Cyrillic capitals. Each differs from its small letter as A does from a.
CHARACTERS.fill(Character.Capital, 0xc0, 0xdf)
  .fill(Character.Capital, 0x391, 0x3aa)
  .fill(Character.Capital, 0x410, 0x430);
CHARACTERS.fill(Character.Other, 0xff00, 0xff10).fill(Character.Other, 0xff1a, 0xff21);
CHARACTERS.fill(Character.Ideograph, 0x3040, 0xa000).fill(Character.Ideograph, 0xac00, 0xd7a4);
for (const [kind, characters] of [
  [Character.Space, "\u00a0\u3000\ufeff"],
  [Character.Stop, ".!?。！？।؟۔።։"],
  [Character.Comma, ",;、，；،"],
  [Character.Currency, "$€£¥₹₽₩￥"],
] as const) {
  for (const character of characters) CHARACTERS[character.charCodeAt(0)] = kind;
}

/** What one pass over a text counts, in any script. */
export class Tally {
  /** Characters other than white space. All sizes count them so. */
  size = 0;
  words = 0;
  capitals = 0;
  digits = 0;
  stops = 0;
  commas = 0;
  currencies = 0;
  symbols = 0;
  lastCharacter = 0;
  /** Stands for its letters and digits, whatever their case. */
  hash = HASH_START;
  /** The hashes of its first words. */
  readonly leadingWords: number[] = [];

  get endsSentence(): boolean {
    return CHARACTERS[this.lastCharacter] === Character.Stop;
  }

  get endsInColon(): boolean {
    return this.lastCharacter === 58 || this.lastCharacter === 0xff1a;
  }

  addText(text: string): void {
    let { hash, size, lastCharacter } = this;
    let word = HASH_START;
    const length = lengthOf(text);
    for (let i = 0; i < length; i++) {
      const code = codeAt(text, i);
      // Most characters of most pages end here.
      if (code >= 97 && code <= 122) {
        size++;
        lastCharacter = code;
        hash = mix(hash, code);
        word = mix(word, code);
        continue;
      }
      const kind = CHARACTERS[code] as Character;
      if (kind !== Character.Space) {
        size++;
        lastCharacter = code;
      }
      if (kind === Character.Letter || kind === Character.Capital || kind === Character.Digit) {
        if (kind === Character.Capital) this.capitals++;
        else if (kind === Character.Digit) this.digits++;
        const small = kind === Character.Capital ? code + 32 : code;
        hash = mix(hash, small);
        // Numbers of one length count as one word, so that years and prices are learned as kinds.
        word = mix(word, kind === Character.Digit ? 48 : small);
        continue;
      }
      if (word !== HASH_START) this.addWord(word);
      word = HASH_START;
      if (kind === Character.Space) continue;
      if (kind === Character.Stop) this.stops++;
      else if (kind === Character.Comma) this.commas++;
      else if (kind === Character.Currency) this.currencies++;
      else if (kind === Character.Other) this.symbols++;
      else {
        size += IDEOGRAPH_SIZE - 1;
        hash = mix(hash, code);
        this.words += size & 1;
        // With no spaces to go by, each two ideographs in a row stand for a word.
        const previous = i > 0 ? codeAt(text, i - 1) : 0;
        if (CHARACTERS[previous] === Character.Ideograph && this.leadingWords.length < LEADING_WORDS)
          this.leadingWords.push(mix(mix(HASH_START, previous), code));
      }
    }
    if (word !== HASH_START) this.addWord(word);
    this.hash = hash;
    this.size = size;
    this.lastCharacter = lastCharacter;
  }

  private addWord(hash: number): void {
    this.words++;
    if (this.leadingWords.length < LEADING_WORDS) this.leadingWords.push(hash);
  }
}

export function tallyOf(text: string): Tally {
  const tally = new Tally();
  tally.addText(text);
  return tally;
}

export function hasVisibleText(text: string): boolean {
  for (let i = 0, length = lengthOf(text); i < length; i++)
    if (CHARACTERS[codeAt(text, i)] !== Character.Space) return true;
  return false;
}
