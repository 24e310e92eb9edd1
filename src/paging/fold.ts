/** Accents, Hebrew and Arabic vowel points and unseen characters. Marks that spell, as in Hindi or Thai, stay. */
const IGNORED = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u065f]|[\u0640\u00ad\u200b\u200c\u2060]|\u200d/g;
/** Letters and signs that Unicode does not decompose into what people type for them. */
const TYPED_AS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
  "‘": "'",
  "’": "'",
  "“": '"',
  "”": '"',
  "‐": "-",
  "–": "-",
  "−": "-",
};
const HAS_TYPED_FORM = new RegExp(`[${Object.keys(TYPED_AS).join("")}]`, "g");

/** The form in which a query and a text are compared: blind to case, accents and width. */
export function fold(text: string): string {
  if (!/[\u0080-\uffff]/.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(IGNORED, "")
    .replace(HAS_TYPED_FORM, (character) => TYPED_AS[character] ?? character)
    .normalize("NFC");
}
