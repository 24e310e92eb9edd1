import { exceeds } from "../../core/labels.js";
import { entriesLeftBlank, type Path, type Problem } from "../problems.js";
import { isSentInTheClear } from "../server-transport.js";
import { isLeftEmpty } from "./settings.js";
import type { Subject } from "./subject.js";

const MIN_TOKEN = { length: 16, differentCharacters: 5 };
const TOKENS = ["web", "server", "tokens"];

function* weakTokens({ written, callers: { tokens, oidc } }: Subject): Generator<Problem> {
  if (isLeftEmpty(written, TOKENS) && !oidc) {
    const message = "has no entries, so an HTTP server that starts with it asks no caller on this machine for a token.";
    yield { path: TOKENS, message };
  }
  for (const [index, { token }] of tokens.entries()) {
    if (token.length >= MIN_TOKEN.length && new Set(token).size >= MIN_TOKEN.differentCharacters) continue;
    yield {
      path: [...TOKENS, index, "token"],
      message: `is easy to guess. Use ${MIN_TOKEN.length} or more random characters, as from openssl rand -hex 32.`,
    };
  }
}

function* looseCeilings({ callers: { tokens, groups } }: Subject): Generator<Problem> {
  const ceilings = groups.filter(({ maxLevel }) => maxLevel !== undefined);
  for (const [index, { groups: own, maxLevel }] of tokens.entries()) {
    const applying = ceilings.filter(({ name }) => own.some((group) => group.toLowerCase() === name.toLowerCase()));
    const higher = maxLevel && applying.find((group) => exceeds(group.maxLevel ?? "PUBLIC", maxLevel));
    if (higher) {
      const message = `limits nothing, since the highest ceiling counts and the group ${higher.name} has ${higher.maxLevel}.`;
      yield { path: [...TOKENS, index, "max_level"], message };
    }
    // A misspelt group would otherwise lift the ceiling without a word.
    if (!maxLevel && applying.length === 0 && own.length > 0 && ceilings.length > 0) {
      const message = "names no group that has a max_level, so this token has no ceiling. Give it one of its own.";
      yield { path: [...TOKENS, index, "groups"], message };
    }
  }
}

const NO_CEILING = "has no value, so it sets no ceiling. Give a level, or remove the key.";
const BLANKS: [list: Path, key: string, message: string][] = [
  [
    ["web", "domains", "headers"],
    "groups",
    "has no entries, so no caller gets these headers. List the groups, or write [].",
  ],
  [TOKENS, "max_level", NO_CEILING],
  [["web", "server", "groups"], "max_level", NO_CEILING],
];

function* blanks({ written }: Subject): Generator<Problem> {
  for (const [list, key, message] of BLANKS)
    for (const index of entriesLeftBlank(written, list, key)) yield { path: [...list, index, key], message };
}

function* unencrypted({ config: { web } }: Subject): Generator<Problem> {
  const endpoints: [Path, string | undefined, string][] = [
    [["web", "server", "oidc", "issuer"], web?.server?.oidc?.issuer, "sign in as any caller"],
    [["web", "approver", "url"], web?.approver?.url, "approve any call"],
  ];
  for (const [path, url, harm] of endpoints) {
    if (url && isSentInTheClear(new URL(url)))
      yield { path, message: `is not https, so whoever is on the way to it could ${harm}.` };
  }
}

export function callerSlips(subject: Subject): Problem[] {
  return [weakTokens, looseCeilings, blanks, unencrypted].flatMap((search) => [...search(subject)]);
}
