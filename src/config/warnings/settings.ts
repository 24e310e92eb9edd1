import { nearest } from "../../core/nearest.js";
import { fitsPath } from "../../policy/classification.js";
import { matchesGlob } from "../../policy/glob.js";
import { locate, type Path, type Problem, places, writtenAt } from "../problems.js";
import { hostsFitting } from "./samples.js";
import type { Subject } from "./subject.js";

/** Whether a key is there with no entries. A plain `[]` is taken as meant. */
export function isLeftEmpty(written: unknown, path: Path): boolean {
  const value = writtenAt(written, path);
  return value === null || Boolean(places.get(Object(value))?.isCommentedOut);
}

function hasValue(section: unknown): boolean {
  if (typeof section !== "object" || section === null || Array.isArray(section)) return section !== undefined;
  return Object.values(section).some(hasValue);
}

function* setsNothing({ written, config, hasServers }: Subject): Generator<Problem> {
  const { web, policy, tool_approval: asked } = config;
  if (hasServers || [web, policy?.rules, policy?.default_action, policy?.mode, asked].some(hasValue)) return;
  // A program that passes no config, or `{}`, has asked for the defaults.
  if (!places.has(Object(written)) && Object.keys(Object(written)).length === 0) return;
  const isManifest = typeof writtenAt(written, ["apiversion"]) === "string";
  const cure = isManifest
    ? "This is a Kubernetes manifest: mount it, and name the file that is under its data."
    : "Check that this is the right file, and that web and policy start at the left margin.";
  yield { path: [], message: `sets nothing under web, policy or tool_approval, so no policy applies. ${cure}` };
}

const STRAYS: [Path, home: string][] = [
  [["denylist_files"], "web.domains"],
  [["approver"], "web"],
  [["policy", "approver"], "web"],
  [["audit", "key"], "web.audit"],
  [["oidc"], "web.server"],
  [["server", "oidc"], "web.server"],
  [["server", "tokens"], "web.server"],
  [["server", "groups"], "web.server"],
];

/** Unknown keys are allowed in `policy` and at the top, as Triggerfish's own, so ours go unnoticed there. */
function* misplaced({ written }: Subject): Generator<Problem> {
  for (const key of ["web", "tool_approval"]) {
    if (writtenAt(written, ["policy", key]))
      yield { path: ["policy", key], message: "is ignored here. It belongs at the top level; check its indentation." };
  }
  for (const [path, home] of STRAYS) {
    if (writtenAt(written, path) !== undefined)
      yield { path, message: `is ignored here. It belongs under ${home}; check its indentation.` };
  }
  if (typeof writtenAt(written, ["store"]) === "string")
    yield { path: ["store"], message: "is ignored here. It belongs under web; check its indentation." };
}

function* openAllowlist({ written, policy: { allowlist } }: Subject): Generator<Problem> {
  const path = ["web", "domains", "allowlist"];
  if (isLeftEmpty(written, path))
    yield { path, message: "has no entries, so every host is allowed. List the hosts, or write [] if that is meant." };
  const star = allowlist.findIndex(({ source }) => source === "*");
  if (star >= 0 && allowlist.length > 1)
    yield { path: [...path, star], message: '"*" allows every host, so the other entries limit nothing.' };
}

/** A download that fails or has only begun leaves such a file. */
function* emptyDenylists({ lists }: Subject): Generator<Problem> {
  for (const [index, { isEmpty }] of lists.entries()) {
    const message = "names an empty file, which denies no host. If that is meant, put a comment in it.";
    if (isEmpty) yield { path: ["web", "domains", "denylist_files", index], message };
  }
}

function* hiddenClassifications({ written, policy: { classifications } }: Subject): Generator<Problem> {
  const path = ["web", "domains", "classifications"];
  for (const [index, { pattern, path: part, classification, clearance }] of classifications.entries()) {
    const hosts = hostsFitting(pattern.source);
    const at = classifications.findIndex(
      (entry) => hosts.every(entry.pattern.matches) && (!entry.path || fitsPath(entry.path, part ?? "/*")),
    );
    const first = classifications[at];
    if (!first || at >= index || (first.classification === classification && first.clearance === clearance)) continue;
    const line = locate(written, [...path, at])?.line;
    const level = `${first.classification}, cleared for ${first.clearance}`;
    yield {
      path: [...path, index],
      message: `never applies: "${first.pattern.source}${first.path ?? ""}"${line ? ` (line ${line})` : ""} matches first, and makes "${pattern.source}${part ?? ""}" ${level}. Move this entry above it.`,
    };
  }
}

function* narrowPaths({ policy: { classifications } }: Subject): Generator<Problem> {
  for (const [index, { path }] of classifications.entries()) {
    // A file's name is meant as one page.
    if (!path || /(?:\*|\.\w+)$/.test(path)) continue;
    const message = `covers only the page ${path}. For all that lies below it, write ${path.replace(/\/?$/, "/*")}.`;
    yield { path: ["web", "domains", "classifications", index, "pattern"], message };
  }
}

/** `tool_approval` takes exact names, and any other is taken for one of Triggerfish's tools. */
function* misspeltApprovals({ config: { tool_approval: asked = [] }, tools }: Subject): Generator<Problem> {
  const unasked = tools.map(({ name }) => name).filter((name) => !asked.includes(name));
  for (const [index, entry] of asked.entries()) {
    if (tools.some(({ name }) => name === entry)) continue;
    const words = entry.toLowerCase().split(/[\s,|]+/);
    const meant = unasked.filter((name) => words.some((word) => matchesGlob(word, name) || nearest(word, [name], 2)));
    if (meant.length === 0) continue;
    const message = `"${entry}" is not a tool's exact name, so nobody is asked. List ${meant.join(" and ")}.`;
    yield { path: ["tool_approval", index], message };
  }
}

const SEARCHES = [
  setsNothing,
  misplaced,
  openAllowlist,
  emptyDenylists,
  hiddenClassifications,
  narrowPaths,
  misspeltApprovals,
];

/** The slips outside `policy.rules`. */
export function settingSlips(subject: Subject): Problem[] {
  return SEARCHES.flatMap((search) => [...search(subject)]);
}
