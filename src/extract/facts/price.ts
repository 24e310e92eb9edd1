import type { Declared, Offer } from "./declared.js";
import type { Shown } from "./shown.js";

/** What a product costs. */
export interface Price {
  readonly text: string;
  /** The price, or both ends of a range. */
  readonly values: readonly number[];
  /** The block that shows it, if any does. */
  readonly block?: number;
  readonly old?: string | undefined;
  readonly oldValue?: number | undefined;
}

/** How many blocks after the product's name a price may stand, by how much speaks for it. */
const REACH = { overDeclared: 10, marked: 40, plain: 15 };

/**
 * The price that the page both shows and declares. Where the two differ, one that is shown right under the name wins,
 * since shops declare a price before tax or before a sale. A price further off may be another product's.
 */
export function choosePrice(
  shown: readonly Shown[],
  declarations: readonly Declared[],
  name: number,
  isClaimed: boolean,
): Price | undefined {
  const offers = declarations.flatMap((declared) => declared.offers).filter(({ price }) => price !== undefined);
  const isDeclared = ({ value }: Shown): boolean =>
    offers.some(({ price }) => Math.abs((price as number) - value) < 0.006);
  // Prices before the name come last, the nearest first.
  const distanceOf = ({ block }: Shown): number => (block < name ? 8 + 2 * (name - block) : block - name);
  const current = shown.filter(({ isOld }) => !isOld).sort((a, b) => distanceOf(a) - distanceOf(b));
  const confirmed = current.find(isDeclared);
  if (confirmed) return fromShown(confirmed, shown, offers, declarations);
  const whole = current.filter(
    ({ unit, isOneOfMany }) => !isOneOfMany && !/^\W*(?:per |every )?(?:mo|month|wk|week|mes|mois|monat)/i.test(unit),
  );
  const isSure = (price: Shown): boolean => {
    if (offers.length > 0)
      return (
        price.isMarked &&
        price.hasCurrency &&
        price.unit === "" &&
        price.block >= name &&
        distanceOf(price) <= REACH.overDeclared
      );
    if (price.isMarked && price.isAtButton) return true;
    return distanceOf(price) <= (price.isMarked ? REACH.marked : isClaimed ? REACH.plain : REACH.overDeclared);
  };
  const sure = whole.filter(isSure);
  const best = sure.find(({ isMarked }) => isMarked) ?? sure[0];
  // The declared price may be the old one, and then the new one stands beside it.
  const struck = shown.find((price) => price.isOld && isDeclared(price));
  const reduced =
    struck && whole.find(({ block, value }) => Math.abs(block - struck.block) <= 2 && value < struck.value);
  const chosen = best ?? reduced;
  if (chosen) return fromShown(chosen, shown, offers, declarations);
  const source = declarations.find((declared) => declared.offers.some(({ price }) => price !== undefined));
  return source && fromDeclared(source);
}

function fromShown(
  first: Shown,
  shown: readonly Shown[],
  offers: readonly Offer[],
  declarations: readonly Declared[],
): Price {
  const beside = shown.filter(({ block, unit }) => Math.abs(block - first.block) <= 2 && unit === first.unit);
  const price = reducedFrom(first, beside) ?? first;
  const { value, upTo, block } = price;
  const struck = beside.find((other) => (other.isOld || other === first) && other.value > (upTo?.value ?? value));
  const offer = offers.find((each) => each.price === value && each.currency !== "");
  // A dollar or a krone could be that of many countries.
  const isVague = !price.hasCurrency || /^(?:\$|kr)|(?:\d ?\$|kr\.?)$/i.test(price.text);
  const code =
    offer && isVague && /^[A-Z]{3}$/.test(offer.currency) && !/[A-Z]{3}/.test(price.text) ? ` ${offer.currency}` : "";
  const declaredOld = declarations.find(({ oldPrice = 0 }) => offer && oldPrice > value)?.oldPrice;
  return {
    text: `${price.lead}${price.text}${upTo ? ` to ${upTo.text}` : ""}${code}${price.unit}`,
    values: upTo ? [value, upTo.value] : [value],
    block,
    old: struck?.text ?? (declaredOld ? written(declaredOld, offer?.currency) : undefined),
    oldValue: struck?.value ?? declaredOld,
  };
}

/** A style sheet that we do not have may strike the first of two prices. The second then says that it is the sale's. */
function reducedFrom(first: Shown, beside: readonly Shown[]): Shown | undefined {
  if (first.isSale || first.upTo) return undefined;
  const lower = beside.filter(({ isOld, value }) => !isOld && value < first.value && value > first.value / 10);
  return (
    lower.find(({ isSale }) => isSale) ??
    lower.find(({ block, isAlone }) => isAlone && first.isAlone && block === first.block)
  );
}

function fromDeclared({ offers, oldPrice }: Declared): Price {
  const { currency } = offers.find(({ price }) => price !== undefined) as Offer;
  const prices = offers.flatMap((offer) => (offer.currency === currency ? (offer.price ?? []) : []));
  const [low, high] = [Math.min(...prices), Math.max(...prices)];
  if (low < high) return { text: `${written(low)} to ${written(high, currency)}`, values: [low, high] };
  const oldValue = oldPrice && oldPrice > low ? oldPrice : undefined;
  return {
    text: written(low, currency),
    values: [low],
    old: oldValue ? written(oldValue, currency) : undefined,
    oldValue,
  };
}

const written = (value: number, currency = ""): string =>
  `${Number.isInteger(value) ? value : value.toFixed(/^(?:KWD|BHD|OMR|JOD|TND)$/.test(currency) ? 3 : 2)} ${currency}`.trim();
