import type { Metadata } from "../document.js";
import { findDate } from "../html/dates.js";
import { oneLine } from "../html/invisible.js";
import { childrenOf, textIn, type XmlElement } from "./xml.js";

export const MAX_TITLE_LENGTH = 300;
const MAX_AUTHOR_LENGTH = 120;
/** What programs write when the author left the field empty. */
const PLACEHOLDER = /^(?:untitled.{0,15}|unknown.{0,7}|(?:powerpoint )?presentation|word document|slide 1)$/i;

/** Office files, OpenDocument and EPUB all describe themselves in Dublin Core, with a few names of their own. */
export function metadataIn(properties: XmlElement | undefined): Metadata {
  const valuesOf = (...names: string[]): string[] =>
    names
      .map((name) => childrenOf(properties, name).map((field) => oneLine(textIn(field), MAX_TITLE_LENGTH)))
      .map((values) => values.filter((value) => value !== "" && !PLACEHOLDER.test(value)))
      .find((values) => values.length > 0) ?? [];
  return {
    title: valuesOf("title")[0] ?? "",
    author: oneLine(valuesOf("initial-creator", "creator").join(", "), MAX_AUTHOR_LENGTH) || undefined,
    date: findDate(valuesOf("created", "creation-date", "date")[0] ?? ""),
    language: valuesOf("language").find((tag) => /^[a-z]{2,3}(?:-[a-z\d]{1,8}){0,3}$/i.test(tag)),
  };
}
