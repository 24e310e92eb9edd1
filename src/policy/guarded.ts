import type { Classified } from "./classification.js";

/** What the host or the operator says of a guarded tool, with the defaults filled in. */
export interface ToolLabels extends Classified {
  /** It changes or sends something. */
  readonly acts: boolean;
  /** Every argument that chooses whom or what it acts on. */
  readonly targets: readonly string[];
  /** An absolute folder. A target that is a path inside it is also named by its part below it. */
  readonly root?: string;
  /** Only callers in one of these may use it. */
  readonly groups?: readonly string[];
}
