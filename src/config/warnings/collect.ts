import { type Notice, noticeOf } from "../problems.js";
import { callerSlips } from "./callers.js";
import { searchSlips } from "./search.js";
import { settingSlips } from "./settings.js";
import type { Subject } from "./subject.js";

/** Where a valid config protects less than it seems to. These never fail the start, since such a config may be in use. */
export async function warningsFor(subject: Subject): Promise<Notice[]> {
  const { written, rules, skipped, policy } = subject;
  // Rules need RE2, which a config without any should not wait for.
  const inRules = rules.length > 0 ? (await import("./rules.js")).ruleSlips(subject) : [];
  const inSkipped = skipped.flatMap(({ warning }) => warning ?? []);
  return [...settingSlips(subject), ...callerSlips(subject), ...searchSlips(subject), ...inRules, ...inSkipped]
    .map(({ path, message }) => noticeOf(written, { path, message: policy.secrets.scrub(message) }))
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}
