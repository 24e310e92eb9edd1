import { matchesOf } from "../matches.js";
import { attribute, find, findAll, type Node } from "./tree.js";

const NAMED_LANGUAGE =
  /(?:^|\s)(?:language-|lang-|lang:|highlight-source-|highlight-text-|highlight-|mw-highlight-lang-|brush:\s*|src-|syntax-|type-|prism-(?!code))([\w+#.-]{1,30})/gi;
/** Bare class names that highlighters use for a language. */
const BARE_LANGUAGE =
  /(?:^|\s)(bash|c|cpp|csharp|clojure|console|css|dart|diff|dockerfile|elixir|erlang|go|graphql|haskell|html|ini|java|javascript|js|json|jsx|julia|kotlin|lisp|lua|makefile|markdown|matlab|nginx|objectivec|ocaml|perl|php|powershell|py|python|r|ruby|rust|scala|scss|sh|shell|sql|swift|toml|ts|tsx|typescript|xml|yaml|yml|zsh)(?=\s|$)/i;
const NO_LANGUAGE =
  /^(?:none|plain|plaintext|text|txt|default|undefined|auto|nohighlight|override|container|wrap|wrapper|highlighter.*|highlight.*|lines?|code|block)$/;

const LANGUAGE_ATTRIBUTES = ["data-lang", "data-language", "data-code-language", "data-enlighter-language"];

export const isPre = (node: Node): boolean => node.tag === "pre" || node.tag === "code";

export const knownLanguageIn = (text: string): string | undefined => BARE_LANGUAGE.exec(text)?.[1]?.toLowerCase();

/** The language that a block of code declares: on the code inside it, on itself, or on a wrapper. */
export function languageOf(element: Node): string {
  const last = findAll(element, isPre).at(-1);
  const editor = element.tag === "div" ? find(element, (node) => !!attribute(node, "data-language")) : undefined;
  for (const holder of [last && find(last, isPre), last, editor, element]) {
    const language = holder && declaredBy(holder, true);
    if (language) return language;
  }
  for (let at = element.parent, n = 0; at && at.tag !== "body" && n < 3; at = at.parent, n++) {
    const language = declaredBy(at, false);
    if (language) return language;
  }
  return "";
}

function declaredBy(holder: Node, isCode: boolean): string | undefined {
  if (holder.className === "" && holder.attributes.length === 0) return undefined;
  const classes = `${holder.className} ${attribute(holder, "data-syntaxhighlighter-params") ?? ""}`.slice(0, 300);
  // "type-post" and a wrapper's "lang-en" name no programming language.
  const isVague = (prefixed: string): boolean => /^\s*type-/.test(prefixed) || (!isCode && /^\s*lang-/.test(prefixed));
  return [
    ...LANGUAGE_ATTRIBUTES.map((name) => attribute(holder, name)),
    ...matchesOf(NAMED_LANGUAGE, classes).map(([all, name = ""]) => (isVague(all) ? knownLanguageIn(name) : name)),
    isCode ? knownLanguageIn(attribute(holder, "lang") ?? "") : undefined,
    isCode || /highlight|code/i.test(classes) ? knownLanguageIn(classes) : undefined,
  ]
    .map((name) => name?.toLowerCase() ?? "")
    .find((name) => /^[\w+#.-]{1,30}$/.test(name) && !NO_LANGUAGE.test(name));
}
