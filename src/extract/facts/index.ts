import type { HtmlPage } from "../html/page.js";
import type { Selection } from "../select/selection.js";
import { Additions } from "./edits.js";
import { keepMail } from "./mail.js";
import { headProduct } from "./product.js";
import { keepIngredients } from "./recipe.js";
import { strikeOldPrices, strikeTest } from "./struck.js";
import { headPosts } from "./thread.js";

/** Keeps the facts by which a reader judges a page, and returns the lines that state them. */
export function keepFacts(page: HtmlPage, selection: Selection): Additions {
  const additions = new Additions();
  if (keepMail(selection, additions)) return additions;
  const isStruck = strikeTest(page.resources);
  keepIngredients(page, selection, additions);
  headProduct(page, selection, isStruck, additions);
  strikeOldPrices(selection, isStruck);
  headPosts(selection, additions);
  return additions;
}
