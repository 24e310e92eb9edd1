import type { Warning } from "../document.js";
import { WRAPPED } from "./figures.js";
import { collapseSpaces } from "./invisible.js";
import type { HtmlPage } from "./page.js";
import { MAX_PROSE_LENGTH, proseLengthOf } from "./prose.js";
import { attribute, find, findAll, hasText, isHeading, type Node, TEXT, textOf } from "./tree.js";

/** A wall says what it wants in few words. A longer text that has the same words is about walls. */
const MAX_WALL_LENGTH = 1200;
/** Consent forms are wordier. */
export const MAX_CONSENT_LENGTH = MAX_PROSE_LENGTH - 1;
const LITTLE_CONTENT_LENGTH = 100;

const BOT_TITLE =
  /^(?:just a moment|attention required|access (?:to this page has been )?denied|pardon our interruption|are you (?:a )?(?:human|robot)|robot (?:check|or human)|security check(?:point)?|(?:human|bot) verification|verif(?:y|ying) (?:that )?you|ddos-guard|one more step|client challenge|making sure you're not a bot|request (?:rejected|blocked)|captcha)\W*(?:$|[|-]|(?:are|re) )/i;
const BOT_WORDS =
  /(?:verif(?:y|ying)|confirm|prove|make sure|making sure) (?:that )?you(?: a|['’])re (?:a |not a )?(?:human|robot|bot|real person)|checking (?:your browser|if the site connection is secure)|unusual (?:traffic|activity) from your|(?:complete|solve) the (?:security check|captcha|challenge)|press (?:&|and) hold|enable javascript and cookies to continue|you(?: have|['’]ve) been blocked|think you (?:were|are) a bot|(?:enter|type) the characters you see|incapsula incident|needs to review the security of your connection|performing security verification|automated (?:access|requests|queries|traffic) (?:is|are|has|have|from)|dass sie (?:ein mensch|kein roboter) sind|vous (?:êtes (?:un )?humain|n['’]êtes pas un robot)|que (?:eres|usted es) (?:un ser )?humano/i;
/** What the common bot-management services put in a challenge page, and not in the pages that they let through. */
const BOT_MARKUP =
  /_cf_chl_opt|cf-browser-verification|captcha-delivery\.com|id=["']px-captcha|<iframe[^>]{0,200}_Incapsula_Resource|AwsWafIntegration\.|anubis_challenge|sec-if-cpt-container|\/\.well-known\/sgcaptcha/;
const LOGIN_WORDS =
  /(?:sign|log) ?in (?:is )?required|(?:sign|log) ?(?:in|up)(?: or [\w ]{3,25}?)? to (?:continue|view|see|read|access|keep reading)|(?:must|need to|have to) (?:be )?(?:sign|logg?)(?:ed)?[ -]?in to (?:continue|view|see|read|access)|(?:subscribe|register|create (?:a free|an) account) to (?:continue|keep) reading|subscribe to (?:read|unlock)|(?:only (?:available )?(?:for|to)|reserved for|is for) (?:paid |paying |registered )?(?:subscribers|members)|authentication required|melden sie sich an,? um|connectez-vous pour|réservé aux abonnés|inicia sesión para/i;
const LOGIN_TITLE = /\b(?:(?:sign|log)[ -]?(?:in|on)|anmeld(?:en|ung)|connexion|iniciar sesión)\b/i;
const CONSENT_WORDS =
  /before you continue|we (?:and our (?:\d+ )?partners )?(?:use|store) cookies|we and our (?:\d+ )?partners|(?:value|respect|care about) your privacy|your privacy choices|(?:site|website) uses cookies|(?:wir|partner) (?:verwenden|nutzen|setzen) cookies|bevor sie (?:zu \w+ )?(?:weitergehen|fortfahren)|mit werbung (?:und tracking|weiterlesen)|nous utilisons des cookies|(?:usamos|utilizamos) cookies/i;
const CONSENT_CHOICE =
  /\b(?:accept|agree|reject|allow all|consent|akzeptieren|zustimmen|einverstanden|accepter|aceptar)\b/i;
const CONSENT_TOPIC =
  /cookie|consent|privacy|partner|personal(?:i[sz]ed| data)|tracking|advertis|datenschutz|einwilligung|werbung|données|publicit/gi;
const CONSENT_BOX = /dialog|modal|consent|cookie|gdpr|onetrust|didomi|cmp-?(?:box|container)/i;
const SCRIPT_WORDS =
  /(?:enable|turn on|activate|requires?|needs?|without|aktivieren sie|activer|habilita) javascript|javascript (?:is |must be |needs to be |to be )?(?:required|disabled|enabled|turned off|not (?:available|enabled)|aktivier)/i;
const LOADING =
  /(?:^|\n)\W*(?:loading|please wait|wird geladen|chargement|cargando|initiali[sz]ing)[\w ]{0,30}(?:\.{2,}|…|\n|$)/i;
/** The ids of the element that a framework fills. */
const MOUNT_POINT = /^(?:app|root|app-?root|react-(?:app|root)|_+(?:next|nuxt|gatsby))$/i;

const MESSAGES = {
  bot_wall: "The site answered with a check for bots instead of the page.",
  login_wall: "The site asks the reader to sign in or subscribe before it shows this content.",
  consent_wall: "The site answered with a request for consent to cookies instead of the page.",
  needs_javascript: "The page is built by JavaScript, and its content is not in the HTML.",
  little_content: "The page has very little text.",
};

/** What a page shows. Only its start is kept, since a wall is short. */
function shownText(body: Node): string {
  return withTextOf(body, "")
    .replace(/\s*\n\s*/g, "\n")
    .trim();
}

function withTextOf(node: Node, before: string): string {
  if (node.tag === TEXT) return before + collapseSpaces(node.text.slice(0, MAX_CONSENT_LENGTH));
  let text = before;
  for (const child of node.children) {
    if (text.length > 2 * MAX_CONSENT_LENGTH) break;
    if (child.tag === "nav" || child.tag === "footer") continue;
    text = withTextOf(child, child.block ? `${text}\n` : text);
    if (child.block || child.tag === "button") text += "\n";
  }
  return text;
}

const mentionsConsent = ({ text }: Node): boolean => text.length > 60 && text.search(CONSENT_TOPIC) >= 0;

/** Names the wall or shell that stands in place of the content, if there is one. */
export function wallWarnings(page: HtmlPage): Warning[] {
  const { proseLength, body } = page;
  const mayBeWall =
    proseLength <= MAX_WALL_LENGTH || (proseLength <= MAX_CONSENT_LENGTH && find(body, mentionsConsent));
  const code = mayBeWall ? wallOf(page, shownText(body)) : undefined;
  return code ? [{ code, message: MESSAGES[code] }] : [];
}

function wallOf(page: HtmlPage, text: string): keyof typeof MESSAGES | undefined {
  const { proseLength, resources } = page;
  const title = textOf(resources.find((node) => node.tag === "title") ?? page.body)
    .slice(0, 200)
    .trim();
  if (proseLength <= MAX_WALL_LENGTH) {
    if (BOT_TITLE.test(title) || BOT_WORDS.test(text) || (proseLength < 400 && BOT_MARKUP.test(page.html.toString())))
      return "bot_wall";
    if (LOGIN_WORDS.test(text)) return "login_wall";
    const isLoginForm =
      page.hasPasswordField && proseLength < 300 && /password|passwort|mot de passe|contraseña/i.test(text);
    if (isLoginForm || (LOGIN_TITLE.test(title) && (page.hasPasswordField || (proseLength < 300 && title.length < 50))))
      return "login_wall";
  }
  if (CONSENT_WORDS.test(text) && CONSENT_CHOICE.test(text) && isAllAboutConsent(text)) return "consent_wall";
  const hasScripts = resources.some((node) => node.tag === "script" && !/json/i.test(attribute(node, "type") ?? ""));
  const wrapped = attribute(page.body, WRAPPED);
  // The address of a document or a frame is such a page's content. An app may have a large frame as well.
  if (wrapped !== undefined && wrapped !== "Embed") return undefined;
  const asks = (page.asksForScripts && !(proseLength < 300 && hasShortContent(page.body))) || SCRIPT_WORDS.test(text);
  if (proseLength < 300 && (asks || (hasScripts && (LOADING.test(text) || /\{\{.*\}\}/.test(text)))))
    return "needs_javascript";
  if (hasScripts && proseLength < LITTLE_CONTENT_LENGTH && find(page.body, isEmptyMountPoint))
    return "needs_javascript";
  if (wrapped !== undefined) return undefined;
  if (text.length >= LITTLE_CONTENT_LENGTH && (proseLength >= LITTLE_CONTENT_LENGTH || text.length > 400))
    return undefined;
  return hasScripts && proseLength < 50 ? "needs_javascript" : "little_content";
}

/** A heading and a sentence where the content belongs, and no place left for more: a short page, and no shell. */
function hasShortContent(body: Node): boolean {
  const main = find(
    body,
    (node) => node.tag === "main" || node.tag === "article" || attribute(node, "role") === "main",
  );
  if (!main || !find(main, isHeading) || find(body, isEmptyMountPoint)) return false;
  const isSentence = (node: Node): boolean =>
    node.block && !isHeading(node) && /\S+ \S+ \S+ \S+[.。]/.test(textOf(node).slice(0, 1000));
  return proseLengthOf(main) >= 60 && find(main, isSentence) !== undefined;
}

/** The boxes that lie over a page to ask for consent. */
export function consentBoxes(body: Node): Node[] {
  const isOverlay = (node: Node): boolean =>
    node.block &&
    (node.tag === "dialog" ||
      CONSENT_BOX.test(node.className) ||
      (node.id !== "" && CONSENT_BOX.test(node.id)) ||
      (node.attributes.length > 0 && liesOnTop(node)));
  return findAll(body, (node) => isOverlay(node) && !find(node, isContent)).filter((box) => {
    const text = shownText(box);
    return CONSENT_WORDS.test(text) && isAllAboutConsent(text);
  });
}

const liesOnTop = (node: Node): boolean =>
  attribute(node, "role")?.endsWith("dialog") || /position\s*:\s*fixed/.test(attribute(node, "style") ?? "");

const isContent = (node: Node): boolean => node.tag === "main" || node.tag === "article" || node.tag === "h1";

const isEmptyMountPoint = (node: Node): boolean =>
  (node.tag === "main" || node.tag === "app-root" || MOUNT_POINT.test(node.id)) && !hasText(node);

/** A banner over an article is no wall: nearly all the sentences must be about consent. */
function isAllAboutConsent(text: string): boolean {
  const others = text.split("\n").filter((line) => line.length > 60 && !line.match(CONSENT_TOPIC));
  const otherLength = others.join("").length;
  return otherLength < 100 || (otherLength < 600 && otherLength * 4 < text.length && text.search(CONSENT_WORDS) < 100);
}
