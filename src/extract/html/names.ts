import { interned } from "./tree.js";

/** Starts and ends a line. */
export const BLOCK = 1;
export const VOID = 2;
export const CLOSES_P = 4;
/** The HTML Standard's "special" elements, which an inline end tag does not close. */
export const SPECIAL = 8;
/** An end tag inside it cannot reach what is open outside it. */
export const SCOPE = 16;
export const FORMATTING = 32;
export const HEADING = 64;
/** Holds text up to its end tag, not markup. */
export const RAW_TEXT = 128;
export const TABLE_PART = 256;
/** Holds rows or cells, and nothing else. */
export const TABLE_FRAME = 512;
/** Says something about the page without being shown. */
export const RESOURCE = 1024;
/** Its start tag ends an SVG image or a formula that was left open. */
export const LEAVES_FOREIGN = 2048;
export const PREFORMATTED = 4096;

export interface Name {
  readonly name: string;
  readonly flags: number;
}

const SLOTS = 2048;

/** Finds a known name in the source without cutting a string out of it. */
class NameTable {
  private readonly slots: (Name | undefined)[] = new Array(SLOTS).fill(undefined);

  constructor(groups: readonly (readonly [flags: number, names: string])[]) {
    const flagsByName = new Map<string, number>();
    for (const [flags, names] of groups) {
      for (const name of names.split(/\s+/)) flagsByName.set(name, (flagsByName.get(name) ?? 0) | flags);
    }
    for (const [name, flags] of flagsByName) {
      let slot = slotOf(Buffer.from(name), 0, name.length);
      while (this.slots[slot]) slot = (slot + 1) % SLOTS;
      this.slots[slot] = { name: interned(name), flags };
    }
  }

  get(name: string): Name | undefined {
    const bytes = Buffer.from(name);
    return this.find(bytes, 0, bytes.length);
  }

  find(source: Buffer, start: number, end: number): Name | undefined {
    for (let slot = slotOf(source, start, end); ; slot = (slot + 1) % SLOTS) {
      const entry = this.slots[slot];
      if (!entry || (entry.name.length === end - start && hasNameAt(source, start, entry.name))) return entry;
    }
  }
}

function slotOf(source: Buffer, start: number, end: number): number {
  const first = (source[start] as number) | 32;
  const last = (source[end - 1] as number) | 32;
  return (first * 961 + last * 37 + (end - start) * 211) % SLOTS;
}

/** Whether the lower-case `name` stands at `start`, in either case. */
export function hasNameAt(source: Buffer, start: number, name: string): boolean {
  for (let i = 0; i < name.length; i++) {
    const code = source[start + i] as number;
    if ((code >= 65 && code <= 90 ? code + 32 : code) !== name.charCodeAt(i)) return false;
  }
  return true;
}

export const TAGS = new NameTable([
  [
    BLOCK | CLOSES_P | SPECIAL,
    `address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer form
     h1 h2 h3 h4 h5 h6 header hgroup hr li listing main menu nav ol p plaintext pre search section summary table ul xmp`,
  ],
  [BLOCK | SPECIAL | TABLE_PART, "caption col colgroup tbody td tfoot th thead tr"],
  [BLOCK, "body html legend optgroup option"],
  [SPECIAL, "button select"],
  [SPECIAL | SCOPE, "applet body caption marquee noframes noscript object table td template th"],
  [VOID, "area base basefont bgsound br col embed frame hr image img input keygen link meta param source track wbr"],
  [FORMATTING, "a b big code em font i nobr s small strike strong tt u"],
  [HEADING, "h1 h2 h3 h4 h5 h6"],
  [RAW_TEXT, "iframe noembed plaintext script style textarea title xmp"],
  [TABLE_FRAME, "table tbody tfoot thead tr"],
  [RESOURCE, "base link meta script style title"],
  [PREFORMATTED, "code listing pre"],
  [
    LEAVES_FOREIGN,
    `b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li listing menu meta
     nobr ol p pre ruby s small span strike strong sub sup table tt u ul var`,
  ],
  [
    0,
    `abbr audio bdi bdo canvas circle cite data datalist defs del desc dfn foreignobject frameset g ins kbd label map
     mark math mi mn mo mrow ms mtext path picture q rect rp rt samp slot svg time use video`,
  ],
]);

/** The attributes that something reads. The rest, most of a page's markup, is skipped. */
export const ATTRIBUTES = new NameTable([
  [
    0,
    `class id href src alt title style role hidden open name type rel lang xml:lang content property http-equiv media
     accesskey itemprop itemtype itemscope datetime pubdate width height colspan rowspan align start reversed value checked
     for label color bgcolor background action onclick xmlns data-feather data-lucide data-tooltip slot shadowroot shadowrootmode popover
     aria-label aria-labelledby aria-describedby aria-hidden aria-controls aria-expanded aria-selected aria-modal
     aria-level aria-colspan aria-rowspan aria-colindex aria-checked aria-current aria-disabled
     data-testid data-state data-lang data-language data-code-language data-line data-line-number data-target data-bs-target
     data-title data-label data-tab data-latex data-tex data-math data-footnotes data-footnote-ref data-footnote-backref
     data-author data-nosnippet data-icon data-cfemail data-w-id data-aos x-show x-collapse
     srcset data data-src data-srcset data-lazy-src data-lazy-srcset data-original data-lazy data-actualsrc
     data-page data-props data-react-props data-url data-file data-pdf data-pdf-url
     data-cookieblock-src autoplay controls x y dy transform viewbox fill fill-opacity opacity visibility font-size
     data-enlighter-language data-syntaxhighlighter-params xlink:href display alttext encoding mathvariant linethickness close separators notation`,
  ],
]);
