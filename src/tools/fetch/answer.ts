import { asToolError, withLabel } from "../../core/errors.js";
import type { Label, Labelled } from "../../core/labels.js";
import type { Pool } from "../../core/pool.js";
import type { Gate } from "../../gate/gate.js";
import type { Answer } from "../../gate/tool.js";
import { fold } from "../../paging/fold.js";
import type { PageSeen } from "../../store/store.js";
import { httpError } from "./http-error.js";
import { inboundPage } from "./inbound.js";
import { type Presentation, type Presented, present } from "./present.js";
import type { SessionPages } from "./snapshots.js";
import type { FetchData, FetchParameters, FetchWarning, Snapshot } from "./types.js";
import { isView, relisted } from "./views.js";

const PAGE_CHANGED: FetchWarning = {
  code: "page_changed",
  message: "The page has changed since this session last read it, so earlier start values may not line up.",
};

const FOUND_IN_FULL: FetchWarning = {
  code: "found_in_full",
  message: 'This was found outside the main content, in mode "full". Pass that mode with any start from this answer.',
};

const MORE_IN_FULL: FetchWarning = {
  code: "more_in_full",
  message: 'Some of what did not match here occurs outside the main content. To see it, repeat with mode "full".',
};

const FULL_WITHHELD: FetchWarning = {
  code: "full_withheld",
  message: "Only the main content was searched, since policy withholds the rest of the page.",
};

/** A download, and what a call asks of it. */
export interface Question {
  readonly snapshot: Snapshot;
  /** This call downloaded it. */
  readonly isNew: boolean;
  readonly parameters: FetchParameters;
  readonly gate: Gate;
  readonly pages: SessionPages;
  readonly pool: Pool;
}

type Attempt = Labelled<Presented>;

interface Earlier {
  /** A hook may have raised the level for another view of the download. */
  readonly label?: Label;
  readonly notes?: readonly FetchWarning[];
  /** In mode "links", the list that was made again after redaction. */
  readonly list?: Snapshot;
}

/** A view that policy has released. */
export interface Showing extends Pick<Presentation, "shown" | "classification" | "target" | "notes"> {
  /** What the store is to remember once the session has been shown `data`. */
  memoryOf(data: FetchData): Promise<Pick<Answer<unknown>, "marks" | "sources">>;
}

export function pageSeenOf({ shown }: Showing): PageSeen {
  return { url: shown.url, contentHash: shown.page.contentHash };
}

/** Releases the view that the call's mode names, and hands it to `use`. */
export async function releaseView<Result>(
  question: Question,
  use: (showing: Showing) => Promise<Result>,
  { label, notes = [], list }: Earlier = {},
): Promise<Labelled<Result>> {
  const { snapshot, isNew, parameters, gate, pages, pool } = question;
  const { mode } = parameters;
  const view = isView(mode) ? await pages.viewOf(snapshot, mode) : snapshot;
  const inbound = { ...inboundPage(list ?? view), ...(label && { label }) };
  const released = await gate.release(
    inbound,
    async (shown, classification): Promise<{ result: Result } | { list: Snapshot }> => {
      if (shown.status >= 300) throw httpError(shown, mode, gate.profile);
      const anew = list ? undefined : await relisted(view, shown, gate, pool);
      if (anew) return { list: anew };
      if (isNew) pages.keep(snapshot);
      // A redirect may set the fragment at which a new download starts. A held one starts at this call's own.
      const target = isNew ? (snapshot.chain.at(-1) as URL) : new URL(parameters.url);
      const viewing = { snapshot, view, mode, isNew };
      const warned = (await pages.hasChanged(viewing)) ? [PAGE_CHANGED, ...notes] : notes;
      const memoryOf: Showing["memoryOf"] = (data) => pages.memoryOf({ ...viewing, view: shown }, data);
      return { result: await use({ shown, classification, target, notes: warned, memoryOf }) };
    },
  );
  // The new list is released too: a pattern may match only there, as in an address that was relative.
  return "list" in released ? releaseView(question, use, released) : { ...released.result, label: released.label };
}

function attempt(question: Question, earlier?: Earlier): Promise<Attempt> {
  const { parameters, gate, pool } = question;
  const use = async (showing: Showing): Promise<Presented> => {
    const presented = await present({ ...showing, parameters, gate, pool });
    return {
      ...presented,
      pages: [pageSeenOf(showing)],
      pageText: presented.text,
      ...(await showing.memoryOf(presented.data)),
    };
  };
  return releaseView(question, use, earlier);
}

/** A query's stray word may well be in a menu. That is no reason to give up the main content's passages. */
function isBetter(full: Attempt, main: Attempt, gained: readonly string[]): boolean {
  const best = fold(full.data.passages?.[0]?.text ?? "");
  return !main.data.passages?.length || gained.some((wanted) => best.includes(fold(wanted)));
}

/**
 * Searches what selection dropped, judged as a call in mode "full" would be. It is released before it is searched:
 * otherwise whether a word is found would tell of text that policy withholds.
 */
async function tryFull(question: Question, first: Attempt): Promise<Attempt> {
  const parameters = { ...question.parameters, mode: "full" as const };
  const gate = question.gate.asIf(parameters);
  let second: Attempt;
  try {
    await question.pages.admitAgain(question.snapshot, gate);
    second = await attempt({ ...question, parameters, gate }, { label: first.label, notes: [FOUND_IN_FULL] });
  } catch (error) {
    if (!asToolError(error).rule) throw error;
    return attempt(question, { label: first.label, notes: [FULL_WITHHELD] });
  }
  const gained = first.lacking.filter((wanted) => !second.lacking.includes(wanted));
  if (gained.length > 0) {
    return isBetter(second, first, gained) ? second : attempt(question, { label: second.label, notes: [MORE_IN_FULL] });
  }
  // That the rest of the page lacks the words is a fact about it too, so the answer has its level.
  return second.label.level === first.label.level ? first : attempt(question, { label: second.label });
}

/** Answers from the view that was asked for, or from the full view if only that has what was looked for. */
export async function answer(question: Question): Promise<Labelled<Answer<FetchData>>> {
  const first = await attempt(question);
  if (first.lacking.length === 0 || isView(question.parameters.mode) || !question.snapshot.page.html) return first;
  return tryFull(question, first).catch((error: unknown) => {
    throw withLabel(error, first.label);
  });
}
