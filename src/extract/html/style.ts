import { matchesOf } from "../matches.js";

/** CSS properties by name, in lower case. */
export type Style = Map<string, string>;

/** How a style keeps an element from being seen. */
export type Concealment =
  /** Not laid out, or folded to nothing, as a script might undo. */
  | "closed"
  /** Laid out where no eye finds it, as text for screen readers is. */
  | "offscreen"
  /** Its text is too small or too clear to see; a child may set that right. */
  | "faint";

/** Passes every declaration that `concealmentOf` could object to, and few others. */
export const MAY_CONCEAL =
  /display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|opacity\s*[:(]\s*(?:0|\.0)(?!\.[1-9])|font(?:-size)?\s*:\s*(?:0(?!\.[2-9])|\.[01]|[012]?(?:\.\d+)?p[xt])|:\s*-\d{3}|left\s*:\s*\d{4,}px|clip(?:-path)?\s*:\s*(?:rect|inset|circle)|(?:max-|(?<!-))(?:height|width)\s*:\s*(?:0(?!\.)|1px)|scale[xy]?\(0[,)]|translate\w*\([^)]{0,20}\d{4}|(?<![\w-])color\s*:\s*(?:transparent|[rh]\w+\([^)]{0,30}[,/]\s*0\s*\)|#\w{6}00)|\/\*/i;

export const withoutComments = (css: string): string =>
  css.includes("/*") ? css.replace(/\/\*[\s\S]*?(?:\*\/|$)/g, "") : css;

/** The properties that bear on whether an element is seen. */
const RELEVANT =
  /(?<![\w-])(?:-webkit-)?(display|(?:content-)?visibility|opacity|font(?:-size)?|color|background(?:-color|-image|-clip)?|position|left|top|right|text-(?:indent|stroke|shadow)|margin-(?:left|top)|transform|filter|clip(?:-path)?|overflow(?:-[xy])?|(?:max-)?(?:height|width)|padding(?:-top|-bottom)?|transition|animation(?:-name)?|will-change)\s*:([^;!]*)(!?)/gi;

export interface Declaration {
  readonly name: string;
  readonly value: string;
  readonly isImportant: boolean;
}

export const parseDeclarations = (written: string): Declaration[] =>
  matchesOf(RELEVANT, withoutComments(written)).map((match) => ({
    name: (match[1] as string).toLowerCase(),
    value: (match[2] as string).trim().toLowerCase(),
    isImportant: match[3] !== "",
  }));

export function addDeclarations(style: Style, declarations: readonly Declaration[]): Style {
  for (const { name, value, isImportant } of declarations) {
    if (isImportant) style.set(`!${name}`, "");
    if (isImportant || !style.has(`!${name}`)) style.set(name, value);
  }
  return style;
}

const PIXELS_PER_UNIT: Record<string, number> = {
  em: 16,
  rem: 16,
  pt: 4 / 3,
  vw: 12,
  vh: 10,
  in: 96,
  cm: 38,
  "%": 0.16,
};

/** NaN, which fails every comparison, for anything but a plain length. */
function pixels(value: string | undefined): number {
  const match = value?.match(/^(-?[\d.]+)(px|r?em|pt|v[wh]|in|cm|%|)(?:$|[\s/])/);
  return match ? Number(match[1]) * (PIXELS_PER_UNIT[match[2] as string] ?? 1) : Number.NaN;
}

export function concealmentOf(style: Style): Concealment | undefined {
  const get = (name: string): string => style.get(name) ?? "";
  if (get("display") === "none" || get("content-visibility") === "hidden") return "closed";
  if (isOffscreen(style)) return "offscreen";
  if (/hidden|clip/.test(get("overflow") + get("overflow-y") + get("overflow-x"))) {
    const sizes = [get("height"), get("max-height"), get("width"), get("max-width")];
    // A box with no height but padding keeps the shape of a video or a picture.
    const isPadded = /[1-9]/.test(get("padding") + get("padding-top") + get("padding-bottom"));
    // A width of 1px alone is how some tools write a box that its flex container stretches.
    if (sizes[0] === "1px" || sizes[1] === "1px") return "offscreen";
    if (!isPadded && sizes.some((size) => pixels(size) === 0)) return "closed";
  }
  const isShrunk = /scale[xy]?\(0(?:\.0+)?[,)]/.test(get("transform"));
  const isClear = Number.parseFloat(get("opacity")) < 0.05 || /opacity\(0%?\)/.test(get("filter"));
  // What is about to fade or slide in starts out clear.
  const isEntering = ["transition", "animation", "animation-name", "will-change"].some((name) => style.has(name));
  const isDisplaced = style.has("transform") || get("filter").includes("blur");
  if (!isEntering && (isShrunk || (isClear && !isDisplaced))) return "closed";
  if (/hidden|collapse/.test(get("visibility")) && !style.has("animation-name")) return "closed";
  if (pixels(style.get("font-size") ?? style.get("font")) <= 2) return "faint";
  const showsBackground = ["background-clip", "text-stroke", "text-shadow"].some((name) => style.has(name));
  return parseColor(get("color"))?.[3] === 0 && !showsBackground ? "faint" : undefined;
}

function isOffscreen(style: Style): boolean {
  const isPositioned = /absolute|fixed|relative/.test(style.get("position") ?? "");
  const isFar = (name: string): boolean => pixels(style.get(name)) <= -999;
  return (
    (isPositioned && (isFar("left") || isFar("top") || isFar("right") || pixels(style.get("left")) >= 9000)) ||
    isFar("text-indent") ||
    isFar("margin-left") ||
    isFar("margin-top") ||
    /translate[xy]?\((?:0(?:px)?, ?)?-?(?:9\d{3}|\d{5,})px/.test(style.get("transform") ?? "") ||
    /^rect\((?:[01](?:px)?[ ,]*){4}\)/.test(style.get("clip") ?? "") ||
    /^(?:inset\((?:50|100)%\)|circle\(0(?:px|%)?\))/.test(style.get("clip-path") ?? "")
  );
}

export type Color = [red: number, green: number, blue: number, alpha: number];

const NAMED_COLORS = new Map(
  Object.entries({ white: "#fff", black: "#000", transparent: "#0000", red: "#f00", blue: "#00f", snow: "#fffafa" }),
);

export function parseColor(written: string): Color | undefined {
  if (written === "") return undefined;
  const value = NAMED_COLORS.get(written) ?? written;
  if (/^#(?:[\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})$/.test(value)) {
    const width = value.length <= 5 ? 1 : 2;
    const channel = (i: number): number =>
      Number.parseInt(value.slice(1 + i * width, 1 + (i + 1) * width).padEnd(2, value[1 + i]), 16);
    return [channel(0), channel(1), channel(2), value.length > 1 + 3 * width ? channel(3) / 255 : 1];
  }
  const lightness = /^hsla?\([^%]*%[\s,]*(0|100)%\s*\)$/.exec(value)?.[1];
  if (lightness) return lightness === "0" ? [0, 0, 0, 1] : [255, 255, 255, 1];
  if (!/^rgba?\([\d\s.,/]+\)$/.test(value)) return undefined;
  const [red = 0, green = 0, blue = 0, alpha = 1] = (value.match(/[\d.]+/g) ?? []).map(Number);
  return [red, green, blue, alpha];
}

export function looksTheSame(a: Color, b: Color): boolean {
  return b[3] === 1 && Math.abs(a[0] - b[0]) + Math.abs(a[1] - b[1]) + Math.abs(a[2] - b[2]) <= 18;
}
