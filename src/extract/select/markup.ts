import { codeAt } from "../code-at.js";
import type { Node } from "../html/tree.js";
import { HASH_START, hashOf, mix, WordTable } from "../html/words.js";

/**
 * What an element's tag, role and names say about it. Each family is one bit. A word also matches as the start of a
 * longer one, unless it ends in `$`; `<name>` is a tag or an ARIA role.
 */
const FAMILIES = {
  main: "<main>",
  article: "<article>",
  aside: "<aside> <complementary>",
  header: "<header> <banner> header masthead topbar",
  footer: "<footer> <contentinfo> footer colophon copyright",
  navigation: "<nav> <navigation> <menu> <menubar> nav menu submenu mainnav topnav subnav megamenu skip$ toolbar",
  form: "<form> <search> <fieldset> <select> <label> form$ search login signin respond$",
  caption: "<figcaption> caption credit bildunter legend cutline",
  figure: "<figure> figure gallery image img photo video player",
  quote: "<blockquote> quote blockquote embed tweet",
  dialog: "<dialog> <alertdialog> modal popup overlay drawer dialog offcanvas popover tooltip lightbox",
  consent: "cookie consent gdpr cmp$ onetrust privacy ccpa",
  comment: "comment kommentar disqus replies reply responses",
  post: "message answer question topic thread forum postbit postbody bbp",
  related: "related recommend similar popular trending more$ latest recent upsell crosssell outbrain taboola teaser",
  share: "share sharing social follow addthis addtoany shariff like$ likes$ reaction print$",
  promotion: "ad$ ads$ advert adsense sponsor promo banner cta$ newsletter subscri signup paywall donat werbung",
  sidebar: "sidebar rail$ aside sidenav secondary",
  trail: "breadcrumb crumb pagination pager paging prev$ previous next$ toc$ tags$ tagcloud editsection",
  author: "author byline username user$ poster$ creator bio$ nickname autor",
  meta: "meta$ metadata postmeta date time$ timestamp publish posted updated signature",
  body: "articlebody entry story prose richtext wysiwyg markdown rte$ bodytext post$ article",
  content: "content main body text",
  lead: "intro lead$ lede$ standfirst excerpt summary subtitle dek$ description abstract hero",
  product: "product price pricing sku$ spec$ specs specification",
  card: "card tile grid listing result collection",
  review: "review testimonial rating",
  panel: "<details> <tabpanel> accordion faq collaps tab$ tabs$",
  button: "<button> button btn action filter facet sort$ dropdown",
  note: "<note> <alert> note$ callout admonition warning caution danger important hint$ tip$ footnote",
  carousel: "carousel slider slide$ swiper slick",
} as const;

export const FAMILY_COUNT = Object.keys(FAMILIES).length;
export const Family = Object.fromEntries(Object.keys(FAMILIES).map((name, bit) => [name, 1 << bit])) as {
  readonly [name in keyof typeof FAMILIES]: number;
};

/** The families that mark what stands around content. */
export const CLUTTER = [
  [Family.footer, Family.navigation, Family.form, Family.dialog, Family.consent, Family.comment, Family.related],
  [Family.share, Family.promotion, Family.sidebar, Family.trail, Family.author, Family.meta, Family.aside],
]
  .flat()
  .reduce((all, family) => all | family);

const WORD_END = "$".charCodeAt(0);
const FAMILIES_BY_TAG = new Map<string, number>();
const familiesByHash = new Map<number, number>();
for (const [bit, words] of Object.values(FAMILIES).entries()) {
  for (const word of words.split(" ")) {
    if (word.startsWith("<")) FAMILIES_BY_TAG.set(word.slice(1, -1), 1 << bit);
    else familiesByHash.set(hashOf(word), 1 << bit);
  }
}
const FAMILIES_BY_WORD = WordTable.from(familiesByHash);

/** Utility classes can run to hundreds of words, and the first say the most. */
const MAX_NAME_LENGTH = 160;
const NAMING_ATTRIBUTES = new Set(["itemprop", "data-testid", "aria-label", "rel", "slot"]);

export interface Markup {
  readonly families: number;
  /** The hashes of the words in the element's tag and names. */
  readonly words: readonly number[];
  /** The same for elements that one template made: it stands for the tag and the first class, less its digits. */
  readonly shape: number;
}

interface OpenMarkup extends Markup {
  families: number;
  words: number[];
}

/** Describes the elements of one page, in which the same few class attributes come again and again. */
export class MarkupReader {
  private readonly byTagAndClass = new Map<string, Map<string, Markup>>();

  read(node: Node, id = node.id): Markup {
    const shared = this.readClass(node);
    let own = id === "" ? undefined : addWords(copyOf(shared), id);
    const { attributes } = node;
    for (let i = 0; i < attributes.length; i += 2) {
      const name = attributes[i] as string;
      if (name !== "role" && !(NAMING_ATTRIBUTES.has(name) && (node.block || name === "itemprop"))) continue;
      const value = attributes[i + 1] as string;
      own = addWords(own ?? copyOf(shared), value);
      if (name === "role") own.families |= FAMILIES_BY_TAG.get(value) ?? 0;
    }
    return own ?? shared;
  }

  private readClass({ tag, className }: Node): Markup {
    let byClass = this.byTagAndClass.get(tag);
    if (!byClass) {
      byClass = new Map();
      this.byTagAndClass.set(tag, byClass);
    }
    let markup = byClass.get(className);
    if (!markup) {
      const open = { families: FAMILIES_BY_TAG.get(tag) ?? 0, words: [], shape: shapeOf(tag, className) };
      if (tag.includes("-")) addWords(open, tag);
      markup = addWords(open, className);
      byClass.set(className, markup);
    }
    return markup;
  }
}

const copyOf = ({ families, words, shape }: Markup): OpenMarkup => ({ families, words: words.slice(), shape });

function shapeOf(tag: string, className: string): number {
  let hash = hashOf(tag);
  for (let i = 0, { length } = className; i < length; i++) {
    const code = codeAt(className, i);
    if (code <= 57 && code !== 45 && i > 0) break;
    hash = mix(hash, code);
  }
  return hash;
}

/** Splits at everything but ASCII letters, and where camel case starts a word. */
function addWords(markup: OpenMarkup, name: string): OpenMarkup {
  const end = Math.min(name.length, MAX_NAME_LENGTH);
  let hash = HASH_START;
  let length = 0;
  let afterLowerCase = false;
  for (let i = 0; i <= end; i++) {
    const code = i < end ? codeAt(name, i) : 32;
    const isLowerCase = code >= 97 && code <= 122;
    const isLetter = isLowerCase || (code >= 65 && code <= 90);
    if (length > 0 && (!isLetter || (afterLowerCase && !isLowerCase))) {
      if (length > 1) {
        markup.words.push(hash);
        markup.families |= FAMILIES_BY_WORD.get(mix(hash, WORD_END));
      }
      hash = HASH_START;
      length = 0;
    }
    afterLowerCase = isLowerCase;
    if (!isLetter) continue;
    hash = mix(hash, code | 32);
    if (++length >= 3) markup.families |= FAMILIES_BY_WORD.get(hash);
  }
  return markup;
}
