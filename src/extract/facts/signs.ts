import { oneLine } from "../html/invisible.js";
import { attribute, type Node, TEXT, textOf } from "../html/tree.js";
import { matchesOf } from "../matches.js";
import type { Block, Box } from "../select/block.js";
import { Family } from "../select/markup.js";
import { textOfBlock } from "../select/outline.js";
import type { Selection } from "../select/selection.js";
import type { RunningSum } from "../select/table.js";
import { type Line, linesOf, type Names, nodeAt, type Piece, wrappersOf } from "./lines.js";
import { MAX_TRIMMINGS, slotOf } from "./messages.js";
import { dayOf, declaredDay, EDITED, HAS_CLOCK, OF_MEMBERSHIP, WRITTEN_DATE } from "./post-dates.js";

/** A name or a date that may be a post's own. */
export interface Sign {
  readonly text: string;
  /** The index of its block. */
  readonly block: number;
  /** The node that shows it. */
  readonly node: Node;
  /** Of a post's signs, the one of the highest rank is believed. */
  readonly rank: number;
  /** The same for the signs that one template made. */
  readonly slot: number;
}

const MAX_BLOCK_SIZE = 3000;
/** A longer line is a sentence, in which a name or a date is only mentioned. */
const MAX_HEADER_LENGTH = 160;
const MAX_PART_SIZE = 200;
const MAX_NAME_LENGTH = 50;
const MAX_NAME_WORDS = 5;

const PROFILE_LINK =
  /(?:^|[/?&])(?:u|users?|members?|memberlist|membres?|mitglied(?:er)?|usuarios?|pro?fil[eo]?s?|perfil|people|participant|authors?|space)(?:[/.=?]|-(?:uid-)?\d)|\/[@~][^/]+\/?$|action=profile|showuser=|mod=space|viewprofile/i;
const ACCOUNT_LINK = /log[-_]?(?:in|out)|sign[-_]?(?:in|up)|regist|sign_in|\/(?:badges|reputation|search)\b/i;
const AUTHOR = / (?:\w*username|(?:user|author|member|display|nick|poster) ?name|nick|fn|hnuser|commenter) /;
const MAYBE_AUTHOR = / (?:\w*author|autor|auteur|authi|creator|poster|user|name|byline) /;
/** What stands beside a name in a profile. */
const BESIDE_NAME =
  / (?:(?:user|job|author|member) ?title|rank|badges?|avatar|location|\w*count|role|group|status|reputation|flair|level|stats|label|date|time|tag|banner|bio|joined|icon|btn|button|separator) /;
/** Where a post names other people, and other days. */
const OF_OTHERS =
  / (?:\w*mention\w*|quote|quoted|bbcode|like[ds]|likers?|reactions?|thanks|thanked|voters|edit(?:ed|or|s)?|lastedit|modified|last ?(?:post|poster|reply|activity)|reply ?to|in reply|parent (?:author|link|user)|onebox|login|breadcrumbs?) /;
const NO_NAME =
  /^(?:by|von|par|por|from|says?|said|wrote|author|posted(?: by)?|op|reply|quote|follow|(?:view |public )?profile|pm|e-?mail|website|www|offline|online)$|^(?:re:|#|https?:|verified )| by$|[:·]|^[^\p{L}]*$|^[\d.,]+k? \p{L}+$/iu;
const DATED = / (?:\w*date\w*|\w*time|timestamp|timeago|age|ago|created|posted|published) /;
const PROFILE =
  / (?:\w*profile|user ?(?:info|details|stats|extras)|message user|poster|postleft|author (?:stats|statistics|info)) /;
/** Far quicker than `WRITTEN_DATE`. */
const MAY_HAVE_DATE = /\d|ago|vor |hace |il y a/;
const NOT_A_POST = Family.dialog | Family.consent;

/** Finds the names and dates around the blocks that are kept. */
export class SignReader {
  readonly authors: Sign[] = [];
  readonly dates: Sign[] = [];
  private readonly blocks: readonly Block[];
  private readonly messages: RunningSum;
  private readonly names: Names;
  /** Whether some names may be those of an author's element. Every post has the same few. */
  private readonly authorNames = new Map<string, boolean>();
  /** The last two labels of the page's host. */
  private readonly site: string;
  /** The block of the last date, if that was the date of an edit. The name that follows it is the editor's. */
  private editedAt = -1;

  constructor(selection: Selection, messages: RunningSum, names: Names) {
    this.blocks = selection.blocks;
    this.messages = messages;
    this.names = names;
    this.site = selection.survey.claims.host.split(".").slice(-2).join(".");
    const end = Math.min(this.blocks.length, selection.kept.lastIndexOf(1) + MAX_TRIMMINGS);
    for (let i = Math.max(0, selection.kept.indexOf(1) - MAX_TRIMMINGS); i < end; i++) {
      const block = this.blocks[i] as Block;
      const isPlainMessage = this.isMessage(i) && block.links === 0 && block.inlineFamilies === 0 && block.lines < 3;
      if (block.size > MAX_BLOCK_SIZE || isPlainMessage || block.box.node.tag === "pre") continue;
      if (i === selection.survey.headline || isInMenuOrQuote(block.box) || selection.isIn(i, NOT_A_POST)) continue;
      const lines = linesOf(block);
      const known = this.authors.length;
      for (const [n, line] of lines.entries()) {
        this.readDates(line, i, lines[n - 1]);
        for (const piece of line.pieces) this.readName(piece, line, i);
      }
      if (block.box.node.tag !== "table") this.dropLists(known);
    }
  }

  /** Several names of one rank in a block are the people who liked a post, or its tags. */
  private dropLists(from: number): void {
    const signs = this.authors.slice(from);
    const top = signs.reduce((most, { rank }) => Math.max(most, rank), 0);
    const distinct = (some: Sign[]): number => new Set(some.map(({ text }) => text)).size;
    if (distinct(signs) > 2 && distinct(signs.filter(({ rank }) => rank === top)) > 1) this.authors.length = from;
  }

  private isMessage(index: number): boolean {
    return this.messages.between(index, index + 1) > 0;
  }

  /** The elements that describe a node. One that also holds a message describes the whole post. */
  private wrappersOf(node: Node, index: number): Node[] {
    const block = this.blocks[index] as Block;
    let maxSize = 0;
    for (let box: Box | null = block.box; box && box.size <= MAX_PART_SIZE; box = box.parent) {
      if (this.messages.within(box) > 0) break;
      maxSize = box.size;
    }
    return wrappersOf(node, block, maxSize);
  }

  private readDates(line: Line, index: number, previous: Line | undefined): void {
    const { text, pieces } = line;
    if (text.length > MAX_HEADER_LENGTH && !pieces.some(({ node }) => this.isMarkedDate(node))) return;
    const found = MAY_HAVE_DATE.test(text) ? matchesOf(WRITTEN_DATE, text, 4) : [];
    let end = 0;
    for (const { 0: written, index: at } of found) {
      const label = end === 0 && text.slice(0, at).trim() === "" ? this.labelOf(index, previous) : text.slice(end, at);
      end = at + written.length;
      this.addDate(written, nodeAt(line, at), label.slice(-40), line, index);
    }
    // Such as "3h" or "March 2025", which only their markup shows to be dates.
    const marked = found.length === 0 && pieces.find(({ node }) => this.isMarkedDate(node));
    if (marked) this.addDate(marked.node.text, marked.node, text.slice(0, marked.at).slice(-40), line, index);
  }

  private isMarkedDate({ parent, text }: Node): boolean {
    if (!parent || text.length > MAX_PART_SIZE || text.trim().length > 30) return false;
    if (parent.tag === "time" || parent.tag.endsWith("-time") || parent.parent?.tag === "time") return true;
    if (/^\s*\d+ ?(?:y|mo|w|d|h|(?:year|month|week|day|hour)s?)\s*$/.test(text))
      return DATED.test(this.names.of(parent) + this.names.of(parent.parent ?? parent));
    return (
      /\d/.test(text) &&
      !/^\W*[\d:]+\W*(?:[ap]m)?\W*$/i.test(text) &&
      / (?:date|timeago|age) /.test(this.names.of(parent))
    );
  }

  /** What a date that starts its line is called in the line before, as in a definition list. */
  private labelOf(index: number, previous: Line | undefined): string {
    const before = this.blocks[index - 1];
    const text = previous?.text ?? (before && before.size < 20 && before.digits === 0 ? textOfBlock(before) : "");
    const isLabel = /:\s*$/.test(text) || (this.blocks[index] as Block).box.node.tag === "dd";
    return text.length < 30 && (isLabel || /^\W*(?:joined|member since|edited)\W*$/i.test(text)) ? text : "";
  }

  private addDate(written: string, node: Node, label: string, line: Line, index: number): void {
    const wrappers = this.wrappersOf(node, index);
    const names = this.names.ofAll(wrappers);
    const near = this.names.ofAll(wrappers.slice(0, 3));
    const isEdit =
      EDITED.test(label) ||
      (/ (?:edited|modified|updated) /.test(near) && !near.includes(" published ")) ||
      /revisions/.test(hrefOf(wrappers));
    this.editedAt = isEdit ? index : -1;
    if (isEdit || OF_MEMBERSHIP.test(label) || OF_MEMBERSHIP.test(near) || OF_OTHERS.test(names)) return;
    const declared = declaredDay(wrappers);
    const isMarked = wrappers.some(({ tag }) => tag === "time") || DATED.test(near);
    const block = this.blocks[index] as Block;
    const isInText = line.text.length > MAX_HEADER_LENGTH || (this.isMessage(index) && block.box.node.tag !== "table");
    if (isInText && !isMarked) return;
    const rank =
      count(declared !== undefined, isMarked, HAS_CLOCK.test(line.text), / (?:published|created) /.test(near)) -
      count(PROFILE.test(names), /[:：]\s*$/.test(label), isInText);
    if (rank >= 0) this.dates.push({ text: declared ?? dayOf(written), block: index, node, rank, slot: slotOf(block) });
  }

  private readName({ node, at }: Piece, line: Line, index: number): void {
    const parent = node.parent as Node;
    if (node.text.length > MAX_PART_SIZE) return;
    const isWhole = !parent.block && parent.children.length < 4 && parent.children.every(({ tag }) => tag === TEXT);
    const wrappers = this.wrappersOf(node, index);
    const rank = this.rankOfName(wrappers);
    const text = rank > 0 ? nameIn(isWhole ? textOf(parent) : node.text) : "";
    if (text === "") return;
    // A weak sign must not be a label, as in "Location: Leeds", or the words under a post.
    if (rank === 1 && (/:\s*$/.test(node.text) || / (?:signature|sig) /.test(this.names.ofAll(wrappers)))) return;
    const block = this.blocks[index] as Block;
    const label = line.text.slice(Math.max(0, at - 60), at);
    if (EDITED.test(label) || /(?:reply(?:ing)? to|回复|@)\s*$/i.test(label.slice(1)) || this.followsEdit(index))
      return;
    const isInText = line.text.length > MAX_HEADER_LENGTH || (this.isMessage(index) && block.box.node.tag !== "table");
    if (isInText && (text.startsWith("@") || !this.isNamedAsAuthor(wrappers.slice(0, 2)))) return;
    this.authors.push({ text, block: index, node: isWhole ? parent : node, rank, slot: slotOf(block) });
  }

  private isNamedAsAuthor(wrappers: readonly Node[]): boolean {
    const names = this.names.ofAll(wrappers);
    return AUTHOR.test(names) || / (?:author|user) /.test(names);
  }

  /** 0 for what is no author's name. */
  private rankOfName(wrappers: readonly Node[]): number {
    const href = hrefOf(wrappers);
    const isLinked = PROFILE_LINK.test(href.slice(0, 300)) && !this.leavesSite(href);
    if (!isLinked && !wrappers.some((element) => this.mayNameAuthor(element))) return 0;
    const all = this.names.ofAll(wrappers);
    if (OF_OTHERS.test(all) || all.includes(" updated ") || ACCOUNT_LINK.test(href) || /revisions/.test(href)) return 0;
    const isDeclared = wrappers.some((element) => /author|creator/.test(attribute(element, "itemprop") ?? ""));
    let named = 0;
    for (const [level, element] of wrappers.entries()) {
      const names = this.names.of(element);
      if (element.tag === "label") return 0;
      if (AUTHOR.test(names) || (isDeclared && attribute(element, "itemprop") === "name")) named = 2;
      else if (BESIDE_NAME.test(names) || /^(?:time|button)$/.test(element.tag)) return 0;
      else if (MAYBE_AUTHOR.test(names)) named = 1;
      // Without a link, a word deep in a profile could be anything.
      if (named > 0 || level >= 2) break;
    }
    return named === 0 && !isLinked ? 0 : named + 2 * count(isLinked) + count(isDeclared);
  }

  private mayNameAuthor(element: Node): boolean {
    const names = this.names.of(element);
    let may = this.authorNames.get(names);
    if (may === undefined) {
      may = AUTHOR.test(names) || MAYBE_AUTHOR.test(names);
      this.authorNames.set(names, may);
    }
    return may;
  }

  private leavesSite(href: string): boolean {
    return /^(?:https?:)?\/\/([^/]*)/.exec(href)?.[1]?.endsWith(this.site) === false;
  }

  private followsEdit(index: number): boolean {
    if (this.editedAt < 0 || this.editedAt === index || index - this.editedAt > 2) return false;
    let { box } = this.blocks[index] as Block;
    while (box.parent && box.first > this.editedAt) box = box.parent;
    return this.messages.within(box) === 0;
  }
}

/** The name in a piece of text such as "by Ann Lee", or "" if it cannot be one. */
export function nameIn(written: string): string {
  const name = oneLine(written)
    .replace(/^(?:[-–—] )?(?:(?:posted |written )?by:? |from: )?/i, "")
    .replace(/(?: (?:says|said|wrote|schrieb))?\s*[:：,·•|]?$/, "");
  const isSized = name.length <= MAX_NAME_LENGTH && name.split(" ").length <= MAX_NAME_WORDS;
  const isInitial = name.length < 2 && !/\p{Script=Han}/u.test(name);
  return isSized && !isInitial && !NO_NAME.test(name) && !(MAY_HAVE_DATE.test(name) && name.search(WRITTEN_DATE) >= 0)
    ? name
    : "";
}

const count = (...signs: boolean[]): number => signs.filter(Boolean).length;

function hrefOf(wrappers: readonly Node[]): string {
  const link = wrappers.find(({ tag }) => tag === "a");
  return (link && attribute(link, "href")) ?? "";
}

/** A quotation names the author of another post. Some forums set a whole message as one, but never its header. */
function isInMenuOrQuote(start: Box): boolean {
  for (let box: Box | null = start, level = 0; box && level < 6; box = box.parent, level++) {
    const { tag, className } = box.node;
    if (tag === "nav" || tag === "blockquote" || (box.markup.families & Family.quote && /quote/i.test(className)))
      return true;
  }
  return false;
}
