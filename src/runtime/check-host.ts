import { checkInstallation } from "../core/installation.js";
import { checkEngine } from "../net/engines.js";

/** Throws one line for the operator, where otherwise every call would fail or go unguarded. */
export function checkHost(): void {
  checkEngine();
  checkInstallation();
}
