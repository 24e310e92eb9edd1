import { codeAt } from "../code-at.js";
import type { Stylesheet } from "./stylesheet.js";
import { HASH_START, hashOf, mix, WordTable } from "./words.js";

/** What an element's classes suggest, by the conventions of common frameworks or by the page's own style sheet. */
export const HIDDEN = 1;
export const SHOWN_ON_WIDE_SCREENS = 2;
export const FOR_SCREEN_READERS = 4;
export const STYLED = 8;
export const SET_APART = 16;
export const SETS_CHILDREN_APART = 32;
export const KEEPS_LINES = 64;
export const MATH = 128;
export const CODE = 256;
export const ICON_FONT = 512;
export const CONTROL = 1024;
export const SIDE_NOTE = 2048;
export const SIGNATURE = 4096;
export const RAISED = 8192;
export const LOWERED = 16384;
export const OWN_LINE = 32768;
export const NAMED_FOR_CODE = 65536;
/** A slide that a carousel repeats, so that it can loop. */
export const CLONE = 131072;

const CONVENTIONS: [hint: number, classes: string][] = [
  [HIDDEN, "hidden d-none is-hidden u-hidden hide display-none invisible"],
  [
    FOR_SCREEN_READERS,
    `sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only screenreader-only show-for-sr
     u-visually-hidden u-sr-only is-sr-only element-invisible offscreen a-offscreen assistive-text`,
  ],
  [SET_APART | OWN_LINE, "block d-block table-row"],
  [SET_APART, "badge sm:hidden md:hidden lg:hidden d-sm-none d-md-none d-lg-none"],
  [RAISED, "sup super superscript align-super"],
  [LOWERED, "subscript align-sub"],
  [NAMED_FOR_CODE, "code codeblock code-block codebox code-snippet sourcecode source-code fragment terminal console"],
  [SET_APART | SETS_CHILDREN_APART, "flex grid d-flex d-grid"],
  [SETS_CHILDREN_APART, "inline-flex d-inline-flex"],
  [KEEPS_LINES, "whitespace-pre-wrap whitespace-pre-line whitespace-break-spaces"],
  [
    MATH,
    `katex katex-display mwe-math-element MathJax MathJax_Preview MathJax_Display MathJax_SVG MathJax_SVG_Display
     MathJax_CHTML MJXc-display math latex tex ql-img-inline-formula ql-img-displayed-equation`,
  ],
  [
    CODE,
    "CodeMirror cm-editor view-lines ace_text-layer w3-code geshi codecolorer dp-highlighter ql-code-block-container whitespace-pre",
  ],
  [
    ICON_FONT,
    "material-icons material-icons-outlined material-symbols-outlined material-symbols-rounded google-symbols",
  ],
  [CLONE, "swiper-slide-duplicate slick-cloned splide__slide--clone"],
  [SIGNATURE, "sig sig-object"],
  [SIDE_NOTE, "sidenote marginnote"],
  [
    CONTROL,
    "mw-editsection mw-cite-backlink headerlink viewcode-link hash-link copybtn copy-button copy-code-button crayon-toolbar crayon-plain-wrap",
  ],
];

const CLASSES = CONVENTIONS.flatMap(([hint, classes]) => classes.split(/\s+/).map((name) => ({ name, hint })));
/** Places in `CLASSES`, from 1, by the hash of the name. */
const CLASS_PLACES = WordTable.from(new Map(CLASSES.map(({ name }, i) => [hashOf(name), i + 1])));
const MARGIN_CLASS = /m[lrsex]-[1-9]/y;
const SIDE_MARGIN = /margin-(?:left|right|inline)[\w-]*\s*:\s*(?:0?\.[2-9]|[1-9](?!px)|[3-9])/;
const SHOWS_WHEN_WIDE =
  /(?:^|\s)(?:\S{1,40}:!?|d-(?:sm|md|lg|xl|xxl)-)(?:block|flex|grid|inline|table|contents|visible|not-sr)/;

export class ClassHints {
  private readonly sheet: Stylesheet;
  /** By whole `class` attribute. */
  private readonly known = new Map<string, number>();
  /** By `style` attribute. */
  private readonly knownStyles = new Map<string, number>();
  /** By the hash of one class. */
  private readonly styled = new Map<number, number>();

  constructor(sheet: Stylesheet) {
    this.sheet = sheet;
  }

  of(className: string): number {
    if (className === "") return 0;
    let hints = this.known.get(className);
    if (hints !== undefined) return hints;
    hints = 0;
    const { length } = className;
    for (let start = 0, end = 0; start < length; start = ++end) {
      let hash = HASH_START;
      for (; end < length; end++) {
        const code = codeAt(className, end);
        if (code <= 32) break;
        hash = mix(hash, code);
      }
      if (end === start) continue;
      hints |= byConvention(className, start, end, hash);
      if (this.sheet.hasClass(hash)) hints |= this.bySheet(hash);
    }
    if (hints & (HIDDEN | FOR_SCREEN_READERS | STYLED) && SHOWS_WHEN_WIDE.test(className))
      hints |= SHOWN_ON_WIDE_SCREENS;
    this.known.set(className, hints);
    return hints;
  }

  ofStyle(inline: string): number {
    let hints = this.knownStyles.get(inline);
    if (hints === undefined) {
      hints = layoutHints(inline);
      this.knownStyles.set(inline, hints);
    }
    return hints;
  }

  private bySheet(classHash: number): number {
    let hints = this.styled.get(classHash);
    if (hints !== undefined) return hints;
    const declarations = this.sheet.declarationsOf(classHash);
    hints = declarations === "" ? 0 : layoutHints(declarations) | (this.sheet.mayConcealClass(classHash) ? STYLED : 0);
    this.styled.set(classHash, hints);
    return hints;
  }
}

/** The hints of the class that stands from `start` to `end` in the attribute. */
function byConvention(className: string, start: number, end: number, hash: number): number {
  const place = CLASS_PLACES.get(hash);
  const known = place > 0 ? CLASSES[place - 1] : undefined;
  if (known?.name.length === end - start && className.startsWith(known.name, start)) return known.hint;
  if (end - start < 4 || codeAt(className, start + 2) !== 45) return 0;
  MARGIN_CLASS.lastIndex = start;
  return MARGIN_CLASS.test(className) ? SET_APART : 0;
}

const LAYOUTS = new Map([
  ["inline", 0],
  ["block", SET_APART | OWN_LINE],
  ["flex", SET_APART | SETS_CHILDREN_APART],
  ["grid", SET_APART | SETS_CHILDREN_APART],
  ["inline-flex", SETS_CHILDREN_APART],
  ["inline-grid", SETS_CHILDREN_APART],
]);

function layoutHints(declarations: string): number {
  const display = /display\s*:\s*(block|(?:inline-)?(?:flex|grid))/.exec(declarations)?.[1] ?? "inline";
  const shift = /vertical-align\s*:\s*(sup|sub)/.exec(declarations)?.[1];
  return (
    (LAYOUTS.get(display) as number) |
    (SIDE_MARGIN.test(declarations) ? SET_APART : 0) |
    (shift === undefined ? 0 : shift === "sup" ? RAISED : LOWERED) |
    (/white-space\s*:\s*(?:pre|break-spaces)/.test(declarations) ? KEEPS_LINES : 0)
  );
}
