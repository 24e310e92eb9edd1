import { isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseDocument, visit } from "yaml";
import { messageOf } from "../core/errors.js";
import { ConfigError, places } from "./problems.js";

const STAR_HINT = 'A pattern that starts with * needs quotes, like "*.example.com".';
const TAG_FAULT = 'a value that starts with ! is read as a YAML tag. Put it in quotes, like "!= PUBLIC".';

/** Parses a config file, and notes in `places` the line of everything in it. */
export function parseYaml(source: string, file: string): unknown {
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, merge: true, prettyErrors: false, logLevel: "error" });
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const fault = (offset: number | undefined, message: string): ConfigError =>
    new ConfigError(`${file}, line ${lineAt(offset)}: ${message}`);

  const [error] = document.errors;
  if (error?.code === "MULTIPLE_DOCS") throw fault(error.pos[0], "the file must be one YAML document; remove this ---");
  // The parser's own pretty errors quote the line, which may hold a key.
  if (error)
    throw fault(
      error.pos[0],
      `this is not valid YAML: ${error.message}.${error.code === "BAD_ALIAS" ? ` ${STAR_HINT}` : ""}`,
    );
  // The parser drops a tag that it does not know, which would turn `domain: != x` into its opposite.
  const refuseTag = ({ tag, range }: Node): void => {
    if (tag?.startsWith("!")) throw fault(range?.[0], TAG_FAULT);
  };
  visit(document, {
    Collection: (_key, collection) => refuseTag(collection),
    Scalar(_key, scalar) {
      const { value, source: typed, range } = scalar;
      refuseTag(scalar);
      // As a number, 007, 2.10 or a long account number would become other text in a pattern or a header.
      if (typeof value === "number" && String(value) !== typed) scalar.value = typed;
      // A pattern with a misread letter would silently never match.
      if (String(value).includes("\ufffd")) throw fault(range?.[0], "the file's encoding is unknown; save it as UTF-8");
    },
    Alias(_key, alias) {
      if (!alias.resolve(document))
        throw fault(alias.range?.[0], `*${alias.source} is read as a YAML alias. ${STAR_HINT}`);
    },
  });

  const note = (node: unknown, value: unknown): void => {
    if (!(isMap(node) || isSeq(node)) || typeof value !== "object" || value === null) return;
    const children = isMap(node)
      ? node.items.map((pair) => ({
          name: String(isScalar(pair.key) && pair.key.value),
          start: pair.key,
          child: pair.value,
        }))
      : node.items.map((item, index) => ({ name: String(index), start: item, child: item }));
    const lines = new Map<string, number>();
    for (const { name, start, child } of children) {
      if (isNode(start)) lines.set(name.toLowerCase(), lineAt(start.range?.[0]));
      note(child, (value as Record<string, unknown>)[name]);
    }
    const [start, end] = (node as Node).range ?? [];
    const isCommentedOut = children.length === 0 && source.slice(start, end).includes("#");
    places.set(value, { file, line: lineAt(start), lines, isCommentedOut });
  };
  try {
    const value: unknown = document.toJS();
    note(document.contents, value);
    return value;
  } catch (cause) {
    throw new ConfigError(`${file}: ${messageOf(cause)}`);
  }
}
