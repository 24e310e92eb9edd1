import { attribute, type Node, TEXT, textOf } from "./tree.js";

const ACCENTS = new Map(
  Object.entries({
    "^": "hat",
    ˆ: "hat",
    "¯": "overline",
    "‾": "overline",
    "―": "overline",
    "~": "tilde",
    "˜": "tilde",
    "→": "vec",
    "\u20d7": "vec",
    "˙": "dot",
    "¨": "ddot",
    "⏞": "overbrace",
    "⏟": "underbrace",
    _: "underline",
  }),
);
const FONTS = new Map(
  Object.entries({ bold: "mathbf", "double-struck": "mathbb", script: "mathcal", fraktur: "mathfrak" }),
);
/** Content MathML's operators that stand between their operands. */
const INFIX = new Map(
  Object.entries({ plus: "+", minus: "-", times: "\\cdot ", eq: "=", neq: "≠", lt: "<", gt: ">", leq: "≤", geq: "≥" }),
);
const FUNCTION = /^(?:(?:arc)?(?:sin|cos|tan)h?|cot|sec|csc|log|ln|exp|lim|min|max|det|gcd|sup|inf)$/;
const TAKES_LIMITS = /^(?:[∑∏∐∫∮⋃⋂⋀⋁]|\\\w+ )$/;

const literal = (node: Node): string =>
  textOf(node)
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\{}$%#&_]/g, (sign) => (sign === "\\" ? "\\backslash " : `\\${sign}`));
const group = (tex = ""): string =>
  tex.length === 1 || TAKES_LIMITS.test(tex) || /^\w+$/.test(tex) ? tex : `{${tex}}`;

/** Presentation MathML as TeX. Symbols stay in Unicode, which TeX renderers and models both read. */
export function mathmlToTex(node: Node): string {
  switch (node.tag) {
    case TEXT:
    case "mn":
    case "mo":
      return FUNCTION.test(literal(node)) ? `\\${literal(node)} ` : literal(node);
    case "mi": {
      const name = literal(node);
      if (FUNCTION.test(name)) return `\\${name} `;
      const font = FONTS.get(attribute(node, "mathvariant") ?? "");
      if (font) return `\\${font}{${name}}`;
      return [...name].length > 1 && !name.startsWith("\\") ? `\\mathrm{${name}}` : name;
    }
    case "mtext":
    case "ms":
      return literal(node) === "" ? "\\ " : `\\text{${literal(node)}}`;
    case "mspace":
      return "\\ ";
    case "annotation":
    case "annotation-xml":
    case "mphantom":
      return "";
    default:
      return layOut(
        node,
        node.children.filter((child) => child.tag !== TEXT || child.text.trim() !== ""),
      );
  }
}

function layOut(node: Node, children: Node[]): string {
  const parts = children.map(mathmlToTex);
  const [first = "", second = "", third = ""] = parts;
  switch (node.tag) {
    case "mfrac":
      return /^0(?:[a-z]+)?$/.test(attribute(node, "linethickness") ?? "")
        ? `{${first} \\atop ${second}}`
        : `\\frac{${first}}{${second}}`;
    case "msqrt":
      return `\\sqrt{${parts.join("")}}`;
    case "mroot":
      return `\\sqrt[${second}]{${first}}`;
    case "msup":
      return `${group(first)}^{${second}}`;
    case "msub":
      return `${group(first)}_{${second}}`;
    case "msubsup":
    case "munderover":
      return `${group(first)}_{${second}}^{${third}}`;
    case "mover":
    case "munder": {
      const isOver = node.tag === "mover";
      const accent = ACCENTS.get(second.replace("\\", ""));
      if (TAKES_LIMITS.test(first)) return `${first}${isOver ? "^" : "_"}{${second}}`;
      if (accent) return `\\${!isOver && accent === "overline" ? "underline" : accent}{${first}}`;
      return `\\${isOver ? "overset" : "underset"}{${second}}{${first}}`;
    }
    case "mmultiscripts": {
      const split = children.findIndex((child) => child.tag === "mprescripts");
      const after = scripts(parts.slice(1, split < 0 ? undefined : split));
      return `${split < 0 ? "" : `{}${scripts(parts.slice(split + 1))}`}${group(first)}${after}`;
    }
    case "mfenced": {
      const [open, close] = [attribute(node, "open") ?? "(", attribute(node, "close") ?? ")"];
      const fence = (sign: string): string => sign.replace(/[{}]/g, "\\$&");
      return fence(open) + parts.join((attribute(node, "separators") ?? ",").trim().slice(0, 1)) + fence(close);
    }
    case "mtable":
      return `\\begin{matrix}${parts.join(" \\\\ ")}\\end{matrix}`;
    case "mtr":
    case "mlabeledtr":
      return parts.join(" & ");
    case "menclose":
      return /top|radical/.test(attribute(node, "notation") ?? "")
        ? `\\${attribute(node, "notation") === "top" ? "overline" : "sqrt"}{${parts.join("")}}`
        : parts.join("");
    case "apply":
      return applied(children, parts);
    case "semantics":
    case "maction":
      return first;
    default:
      return parts.join("");
  }
}

function applied([operator, ...operands]: Node[], [name = "", ...parts]: string[]): string {
  const tag = operator?.tag ?? "";
  if (tag === "divide") return `\\frac{${parts[0]}}{${parts[1]}}`;
  if (tag === "root" && parts.length === 1) return `\\sqrt{${parts[0]}}`;
  const isRelation = /^(?:n?eq|[lg](?:t|eq))$/.test(tag);
  const terms = parts.map((tex, i) => (operands[i]?.tag === "apply" && !isRelation ? `(${tex})` : tex));
  if (tag === "power") return `${group(terms[0])}^{${parts[1]}}`;
  const sign = INFIX.get(tag);
  if (sign) return terms.length === 1 ? sign + terms[0] : terms.join(sign);
  return `${name || `\\mathrm{${tag}}`}(${parts.join(",")})`;
}

/** Subscripts and superscripts in turn. */
const scripts = (parts: string[]): string =>
  parts.map((tex, i) => (tex ? `${i % 2 ? "^" : "_"}{${tex}}` : "")).join("");
