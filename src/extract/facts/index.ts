import type { HtmlPage } from "../html/page.js";
import type { Selection } from "../select/selection.js";
import { Additions } from "./edits.js";
import { keepMail } from "./mail.js";
import { headProduct } from "./product.js";
import { keepIngredients } from "./recipe.js";
import { strikeOldPrices, strikeTest } from "./struck.js";
import { headPosts, starterOf } from "./thread.js";

export interface Facts {
  /** The lines that state them. */
  readonly additions: Additions;
  /** Who began the thread, where that corrects the page's metadata. */
  readonly author?: string | undefined;
}

/** Keeps the facts by which a reader judges a page. */
export function keepFacts(page: HtmlPage, selection: Selection): Facts {
  const additions = new Additions();
  if (keepMail(selection, additions)) return { additions };
  const isStruck = strikeTest(page.resources);
  keepIngredients(page, selection, additions);
  headProduct(page, selection, isStruck, additions);
  strikeOldPrices(selection, isStruck);
  const posts = headPosts(page, selection, additions);
  return { additions, author: selection.survey.claims.isThread ? starterOf(page, posts) : undefined };
}
