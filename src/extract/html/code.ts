import { addAnchors } from "./anchors.js";
import { attribute, find, findAll, Node, setAttribute, setChildren, TEXT, textOf } from "./tree.js";

const GUTTER = /gutter|line-?_?n(?:o|um)|(?<![a-z])(?:ln[ts]?|gl|nums?|lnum)(?![a-z])|hljs-ln-n|select-none/i;
const LINE = /(?:^|\s)(?:line|code-line|token-line|ec-line|highlight-line|giallo-l|cm-line)(?:\s|$)/;
const FURNITURE =
  /(?:^|[\s_-])(?:copy|toolbar|clipboard|tooltip|popup|code-?header|language-label)(?:$|[\s_-])|twoslash-popup|CodeMirror-(?:measure|cursors)/i;
const NAMED_LANGUAGE =
  /(?:^|\s)(?:language-|lang-|lang:|highlight-source-|highlight-text-|highlight-|mw-highlight-lang-|brush:\s*|src-|syntax-|type-(?=\w+$)|prism-(?!code))([\w+#.-]{1,30})/gi;
/** Bare class names that highlighters use for a language. */
const BARE_LANGUAGE =
  /(?:^|\s)(bash|c|cpp|csharp|clojure|console|css|dart|diff|dockerfile|elixir|erlang|go|graphql|haskell|html|ini|java|javascript|js|json|jsx|julia|kotlin|lisp|lua|makefile|markdown|matlab|nginx|objectivec|ocaml|perl|php|powershell|py|python|r|ruby|rust|scala|scss|sh|shell|sql|swift|toml|ts|tsx|typescript|xml|yaml|yml|zsh)(?=\s|$)/i;
const NO_LANGUAGE =
  /^(?:none|plain|plaintext|text|txt|default|undefined|auto|nohighlight|override|container|wrap|wrapper|highlighter.*|highlight.*|lines?|code|block)$/;

/** Turns an element into a `pre` with one text node, the code as shown, and its language in `data-lang`. */
export function flattenCode(element: Node, parts: readonly Node[] = element.children): void {
  const language = languageOf(element);
  const code = new CodeText();
  for (const part of parts) code.add(part);
  addAnchors(element, code.anchors);
  setAttribute(element, "data-lang", language);
  element.tag = "pre";
  element.block = true;
  setChildren(element, [new Node(TEXT, code.pieces.join("").replaceAll("\u00a0", " "))]);
}

class CodeText {
  readonly pieces: string[] = [];
  readonly anchors: string[] = [];
  private atLineStart = true;
  /** A line element has ended, and no newline of the source has followed it yet. */
  private owesNewline = false;

  add(node: Node): void {
    if (node.tag === TEXT) this.write(node.text);
    else if (node.tag === "br") this.write("\n");
    else if (node.tag !== "button" && !isGutter(node) && !(node.className && isFurniture(node))) this.addElement(node);
  }

  private addElement(element: Node): void {
    if (element.id !== "") this.anchors.push(element.id);
    const isCell = element.tag === "td" || element.tag === "th";
    const isLine = (element.block && !isCell) || (element.className !== "" && LINE.test(element.className));
    if (isLine && (this.owesNewline || !this.atLineStart)) this.write("\n");
    const before = this.pieces.length;
    for (const child of element.children) this.add(child);
    if (!isLine) return;
    const isBlankLine = this.pieces.length === before && (element.tag !== "div" || /line/i.test(element.className));
    if (isBlankLine || !this.atLineStart) this.owesNewline = true;
  }

  private write(text: string): void {
    if (text === "") return;
    if (this.owesNewline && text[0] !== "\n") this.pieces.push("\n");
    this.pieces.push(text);
    this.owesNewline = false;
    this.atLineStart = text.endsWith("\n");
  }
}

const isFurniture = (node: Node): boolean =>
  FURNITURE.test(node.className) && !find(node, (inner) => inner.tag === "code" && !node.className.includes("popup"));

/** Line numbers: named so, or kept from being selected, and nothing but digits. */
export function isGutter(node: Node): boolean {
  if (node.className === "" && node.attributes.length === 0) return false;
  const isMarked =
    GUTTER.test(node.className) ||
    attribute(node, "aria-hidden") === "true" ||
    /user-select\s*:\s*none/.test(attribute(node, "style") ?? "");
  return isMarked && holdsOnlyNumbers(node) && !LINE.test(node.className);
}

function holdsOnlyNumbers(node: Node): boolean {
  if (node.tag === TEXT) return !/[^\d\s.:|]/.test(node.text);
  return node.children.every(holdsOnlyNumbers);
}

/** If a table only sets line numbers beside code, its rows' cells of code. */
export function codeCells(table: Node): Node[] | undefined {
  const cells: Node[] = [];
  for (const section of table.children) {
    for (const row of section.children) {
      const [gutter, ...rest] = row.children.filter((cell) => cell.tag === "td" || cell.tag === "th");
      const code = rest.at(-1);
      if (!gutter || !code || !rest.slice(0, -1).every(isGutter) || !holdsOnlyNumbers(gutter)) return undefined;
      const isNamed =
        (isGutter(gutter) || attribute(gutter, "data-line-number")) && /code|content|line|source/i.test(code.className);
      const numbersLines = (isGutter(gutter) || find(gutter, isPre)) && find(code, isPre);
      if (!isNamed && !numbersLines) return undefined;
      cells.push(code);
    }
  }
  return cells.length > 0 ? cells : undefined;
}

const isPre = (node: Node): boolean => node.tag === "pre" || node.tag === "code";

/** Whether a `code` element outside any `pre` is laid out as a block of lines. */
export function hasLines(code: Node): boolean {
  if (findAll(code, (node) => node.block || node.tag === "br" || LINE.test(node.className)).length > 1) return true;
  const siblings = code.parent?.children ?? [];
  const standsAlone =
    siblings.length <= 3 &&
    siblings.every((node) => node === code || node.block || (node.tag === TEXT && node.text.trim() === ""));
  return (
    standsAlone &&
    (find(code, (node) => node.tag === "br" || node.tag === "pre") !== undefined ||
      (code.parent?.tag !== "p" && textOf(code).trim().includes("\n")))
  );
}

function languageOf(element: Node): string {
  const inner = findAll(element, isPre)
    .slice(-1)
    .flatMap((node) => [...findAll(node, isPre).slice(0, 1), node]);
  const holders = [...inner, element];
  for (let at = element.parent, n = 0; at && at.tag !== "body" && n < 3; at = at.parent, n++) holders.push(at);
  for (const holder of holders) {
    const isOwn = holder === element || inner.includes(holder);
    const className = holder.className.slice(0, 300);
    const names = [
      attribute(holder, "data-lang"),
      attribute(holder, "data-language"),
      attribute(holder, "data-code-language"),
      ...[...className.matchAll(NAMED_LANGUAGE)].map((match) =>
        isOwn || !/^\s*(?:type|lang)-/.test(match[0]) ? match[1] : undefined,
      ),
      isOwn ? attribute(holder, "lang")?.match(BARE_LANGUAGE)?.[1] : undefined,
      isOwn || /highlight|code/i.test(className) ? className.match(BARE_LANGUAGE)?.[1] : undefined,
    ];
    const language = names
      .map((name) => name?.toLowerCase() ?? "")
      .find((name) => /^[\w+#.-]{1,30}$/.test(name) && !NO_LANGUAGE.test(name));
    if (language) return language;
  }
  return "";
}
