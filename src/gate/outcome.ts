// What the store is told when a call ends.
import type { Profile } from "../config/profile.js";
import type { Labelled } from "../core/labels.js";
import { sha256 } from "../core/sha256.js";
import { oneLine } from "../core/text.js";
import type { AuditRecord, Outcome } from "../store/store.js";
import type { Answer, ToolFailure } from "./tool.js";

export type Ending = Labelled<Answer<unknown> | { text: string; error: ToolFailure }>;

export function outcomeOf(begun: AuditRecord, ending: Ending, { policy: { secrets }, audit }: Profile): Outcome {
  const error = "error" in ending ? ending.error : undefined;
  const answer = "error" in ending ? undefined : ending;
  const { level, reason, exposure } = ending.label;
  const record: AuditRecord = {
    ...begun,
    verdict: verdictOf(error),
    code: error?.code,
    rule: error?.rule,
    classification: level,
    ...(exposure && { untrusted: true }),
    textHash: sha256(ending.text),
    ...(answer?.pages?.length && { pages: answer.pages.map((page) => ({ ...page, url: secrets.scrub(page.url) })) }),
    durationMs: Date.now() - Date.parse(begun.time),
  };
  const storable = (text: string): string => oneLine(secrets.scrub(text), 500);
  const effects = { record, raise: { level, reason: storable(reason) }, expose: exposure && storable(exposure) };
  const kept = (audit.keepPages && answer?.pageText) || undefined;
  return "error" in ending ? effects : { ...effects, sources: ending.sources, marks: ending.marks, kept };
}

export function verdictOf(error: ToolFailure | undefined): AuditRecord["verdict"] {
  return error ? (error.rule ? "blocked" : "failed") : "allowed";
}
