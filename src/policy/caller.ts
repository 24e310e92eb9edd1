import { exceeds, type Level } from "../core/labels.js";
import type { ToolLabels } from "./guarded.js";

/** The person or service on whose behalf a session calls. */
export interface Caller {
  readonly name: string;
  readonly groups: readonly string[];
  /** Whatever is classified above it is refused. Without one there is no ceiling. */
  readonly maxLevel?: Level;
}

/** Letter case makes no difference. A session with no caller is in no group. */
export function isInAny(caller: Pick<Caller, "groups"> | undefined, groups: readonly string[]): boolean {
  return groups.some((group) => caller?.groups.some((own) => own.toLowerCase() === group.toLowerCase()));
}

/** For something that the config may keep to some groups. With none named, it is for everyone. */
export function isMeantFor(caller: Caller | undefined, { groups }: { groups?: readonly string[] }): boolean {
  return groups === undefined || isInAny(caller, groups);
}

export function isAboveCeiling(caller: Caller | undefined, level: Level): boolean {
  return caller?.maxLevel !== undefined && exceeds(level, caller.maxLevel);
}

/** Whether any call of this caller to the tool could pass. */
export function mayUse(caller: Caller | undefined, labels: ToolLabels): boolean {
  return isMeantFor(caller, labels) && !isAboveCeiling(caller, labels.classification);
}
