import type { XmlElement } from "../archive/xml.js";

/** Real chains of styles are a few long, and a broken one may be a ring. */
const MAX_ANCESTORS = 32;

/** Looks up one property of named styles, each of which may take it from the style that it is based on. */
export function inheritedProperty<Value>(
  styles: ReadonlyMap<string, XmlElement>,
  parentOf: (style: XmlElement) => string | undefined,
  ownValue: (style: XmlElement) => Value | undefined,
): (name: string | undefined) => Value | undefined {
  const known = new Map<string, Value | undefined>();
  const lookUp = (name: string | undefined, depth: number): Value | undefined => {
    const style = name === undefined ? undefined : styles.get(name);
    if (name === undefined || !style || depth > MAX_ANCESTORS) return undefined;
    if (!known.has(name)) known.set(name, ownValue(style) ?? lookUp(parentOf(style), depth + 1));
    return known.get(name);
  };
  return (name) => lookUp(name, 0);
}
