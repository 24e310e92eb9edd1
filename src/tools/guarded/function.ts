// A function of the host program, as a guarded tool.
import { resolve } from "node:path";
import { untilAborted } from "../../core/abort.js";
import { messageOf } from "../../core/errors.js";
import { type Level, parseLevel } from "../../core/labels.js";
import type { Gate } from "../../gate/gate.js";
import type { ToolLabels } from "../../policy/guarded.js";
import { asJson } from "./result.js";
import { afterCalling, type Guarded, type Returned } from "./tool.js";

export interface GuardOptions {
  /** By which rules, hooks and the audit log know the tool. */
  name: string;
  /** The level of what the tool returns. */
  classification: Level;
  /** The highest taint at which it may be called. Default: its classification. */
  clearance?: Level;
  /** Its results hold no third party's text, so they do not expose the session. Default: false. */
  trusted?: boolean;
  /** It changes or sends something. Default: true. */
  acts?: boolean;
  /** Every argument that chooses whom or what it acts on. Dots reach into objects. */
  targets?: readonly string[];
  /** A folder. A target that is a path inside it is also named by its part below it. */
  root?: string;
  /** Milliseconds for a call. Default: `web.fetch.timeout`. */
  timeout?: number;
}

export type GuardedFunction<Args, Data> = (args: Args, options: { signal: AbortSignal }) => Data | Promise<Data>;

/** Rules and the audit log could not tell a tool of such a name from ours. */
const OUR_NAMES = /^(?:web_search|web_fetch|session_(?:raise|vouch|said)|approval_request)$/i;
const isText = (value: unknown): boolean => typeof value === "string" && value !== "";
const isFlag = (value: unknown): boolean => typeof value === "boolean";
const PROPERTIES: Record<string, [what: string, fits: (value: unknown) => boolean]> = {
  name: [
    "up to 128 letters, digits and _ . -, and no name of ours",
    (value) => typeof value === "string" && /^[\w.-]{1,128}$/.test(value) && !OUR_NAMES.test(value),
  ],
  classification: ["a level, such as INTERNAL", isText],
  clearance: ["a level, such as INTERNAL", isText],
  trusted: ["true or false", isFlag],
  acts: ["true or false", isFlag],
  targets: ["a list of argument names", (value) => Array.isArray(value) && value.every(isText)],
  root: ["the path of a folder", isText],
  timeout: ["a number of milliseconds", (value) => typeof value === "number" && value >= 1 && value < 2 ** 31],
};

/** Throws on a property that is misspelt or of the wrong type, since its default might protect less. */
function labelsIn(options: GuardOptions): ToolLabels {
  for (const [key, value] of Object.entries({ name: undefined, classification: undefined, ...(options as object) })) {
    if (!Object.hasOwn(PROPERTIES, key))
      throw new TypeError(`guard has no property "${key}". It takes ${Object.keys(PROPERTIES).join(", ")}.`);
    const [what, fits] = PROPERTIES[key] as (typeof PROPERTIES)[string];
    if (!fits(value) && (value !== undefined || key === "name" || key === "classification"))
      throw new TypeError(`guard's ${key} must be ${what}.`);
  }
  const { classification, clearance = classification, trusted = false, acts = true, targets = [], root } = options;
  return {
    classification: parseLevel(classification),
    clearance: parseLevel(clearance),
    trusted,
    acts,
    targets: [...targets],
    root: root && resolve(root),
  };
}

const textOf = (visible: unknown): string =>
  typeof visible === "string" ? visible : (JSON.stringify(visible) ?? "Done.");

/** Many API clients throw a plain object, which as a string says nothing. */
const wordsOf = (thrown: unknown): unknown =>
  thrown instanceof Error ? messageOf(thrown) : (thrown ?? "No reason was given.");

async function returnedBy<Data>(
  run: () => Data | Promise<Data>,
  { deadline: { signal }, profile }: Gate,
): Promise<Returned<Data>> {
  const asData = (shown: unknown): Data => shown as Data;
  let value: Data;
  try {
    value = await untilAborted(Promise.resolve(run()), signal);
  } catch (error) {
    signal.throwIfAborted();
    const visible = asJson(wordsOf(error), profile.fetch.maxBytes);
    return { visible, isFailure: true, textOf, dataOf: asData, dataOfText: asData };
  }
  const visible = asJson(value, profile.fetch.maxBytes);
  return {
    visible,
    isFailure: false,
    textOf,
    dataOf: (shown) => (shown === visible ? value : asData(shown)),
    dataOfText: asData,
  };
}

export function guardedFunction<Args, Data>(options: GuardOptions, run: GuardedFunction<Args, Data>): Guarded<Data> {
  const tool = { labels: labelsIn(options), name: options.name, timeoutMs: options.timeout };
  if (typeof run !== "function") throw new TypeError("guard takes the tool's properties, and then its function.");
  return {
    ...tool,
    invoke: (args, gate) =>
      returnedBy(() => run(args as Args, { signal: gate.deadline.signal }), gate).catch((error: unknown) => {
        throw afterCalling(error, tool);
      }),
  };
}
