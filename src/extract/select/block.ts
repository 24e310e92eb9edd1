import type { Node } from "../html/tree.js";
import type { Markup } from "./markup.js";
import { HASH_START, mix } from "./words.js";

/** An element that holds text and is, or contains, a block-level element. */
export class Box {
  readonly node: Node;
  readonly parent: Box | null;
  readonly depth: number;
  markup: Markup;
  /** Its place in `Outline.boxes`, which is in document order. */
  readonly index: number;
  /** Its blocks are those from `first` up to, but not including, `end`. */
  readonly first: number;
  end = 0;
  size = 0;
  linkSize = 0;
  proseSize = 0;
  images = 0;
  inputs = 0;
  /** How many children of its parent have its shape, itself included. */
  alike = 1;
  /** Stands for the shapes of the box and all its ancestors. */
  readonly path: number;

  constructor(node: Node, parent: Box | null, markup: Markup, index: number, first: number) {
    this.node = node;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.markup = markup;
    this.index = index;
    this.first = first;
    this.path = mix(mix(parent?.path ?? HASH_START, markup.shape), markup.shape >> 15);
  }
}

const MAX_HEADING_SIZE = 160;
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
CHARACTERS.fill(Character.Ideograph, 0x3040, 0xa000).fill(Character.Ideograph, 0xac00, 0xd7a4);
for (const [kind, characters] of [
  [Character.Space, "\u00a0\u3000\ufeff"],
  [Character.Stop, ".!?。！？।؟۔።։"],
  [Character.Comma, ",;、，；،"],
  [Character.Currency, "$€£¥₹₽₩"],
] as const) {
  for (const character of characters) CHARACTERS[character.charCodeAt(0)] = kind;
}

/**
 * What is kept or dropped as one: a run of inline content, or a whole data table, plain list or code block.
 * It is made of the children of `box.node` from `from` up to, but not including, `to`.
 */
export class Block {
  readonly box: Box;
  readonly from: number;
  to = 0;
  /** Characters other than white space. All sizes count them so. */
  size = 0;
  linkSize = 0;
  /** The part of `linkSize` that leads within the page. */
  jumpSize = 0;
  boldSize = 0;
  italicSize = 0;
  codeSize = 0;
  controlSize = 0;
  words = 0;
  lines = 1;
  links = 0;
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
  /** The families of all its inline elements. */
  inlineFamilies = 0;
  /** The markup of its largest inline element that has names, and that element's size. */
  inlineMarkup: Markup | null = null;
  inlineSize = 0;
  /** Where its first link leads. */
  href = "";
  /** Its size before its first link, and up to the end of its last. */
  linksStart = 0;
  linksEnd = 0;
  /** Whether a picture or a rule stands in it, or between it and the block before. */
  followsPicture = false;
  followsRule = false;
  /** Whether it is many blocks taken as one, far into a very large page. */
  isCoarse = false;

  constructor(box: Box, from: number) {
    this.box = box;
    this.from = from;
  }

  get endsSentence(): boolean {
    return CHARACTERS[this.lastCharacter] === Character.Stop;
  }

  /** 1 to 6, or 0. Some pages set whole paragraphs as headings. */
  get headingLevel(): number {
    return this.size > MAX_HEADING_SIZE ? 0 : headingLevel(this.box.node);
  }

  /** The size of its running text: none for a label, a menu or a row of links. */
  get proseSize(): number {
    const plain = this.size - this.linkSize - this.controlSize;
    return plain >= 60 && plain >= 25 * this.lines && plain * 2 > this.size ? plain : 0;
  }

  addText(text: string): void {
    let { hash, size, lastCharacter } = this;
    let word = HASH_START;
    const { length } = text;
    for (let i = 0; i < length; i++) {
      const code = text.charCodeAt(i);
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
        hash = mix(hash, code | 32);
        // Numbers of one length count as one word, so that years and prices are learned as kinds.
        word = mix(word, kind === Character.Digit ? 48 : code | 32);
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

export function hasVisibleText(text: string): boolean {
  for (let i = 0; i < text.length; i++) if (CHARACTERS[text.charCodeAt(i)] !== Character.Space) return true;
  return false;
}

/** 1 to 6, or 0 for what is no heading. */
export function headingLevel({ tag }: Node): number {
  return tag.length === 2 && tag.charCodeAt(0) === 104 && tag !== "hr" ? tag.charCodeAt(1) - 48 : 0;
}
