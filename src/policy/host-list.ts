import { canonicalPattern, compileDomainPattern, type DomainPattern } from "./domains.js";

/** Already as `hostOf` spells it, which spares parsing a URL. A last label that starts with a digit may be an address. */
const PLAIN_NAME = /^(?:\*\.)?(?:[a-z\d_-]{1,63}\.){0,127}[a-z][a-z\d_-]*$/;

/** Very many domain patterns as one, which takes a few look-ups however long the list is. */
export class HostList implements DomainPattern {
  readonly source: string;
  readonly #exact = new Set<string>();
  readonly #withSubdomains = new Set<string>();
  readonly #others: DomainPattern[] = [];

  constructor(source: string) {
    this.source = source;
  }

  /** Throws on what is no pattern. */
  add(written: string): void {
    const pattern = PLAIN_NAME.test(written) ? written : canonicalPattern(written);
    if (!pattern.includes("*")) this.#exact.add(pattern);
    else if (pattern.startsWith("*.") && !pattern.includes("*", 1)) this.#withSubdomains.add(pattern.slice(2));
    else this.#others.push(compileDomainPattern(written));
  }

  readonly matches = (host: string): boolean => {
    if (this.#exact.has(host) || this.#withSubdomains.has(host)) return true;
    for (let dot = host.indexOf("."); dot >= 0; dot = host.indexOf(".", dot + 1))
      if (this.#withSubdomains.has(host.slice(dot + 1))) return true;
    return this.#others.some((pattern) => pattern.matches(host));
  };
}
