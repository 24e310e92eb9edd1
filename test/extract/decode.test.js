import { expect, test } from "vitest";
import { decodeText } from "../../src/extract/decode.ts";
import { read } from "./pages.js";

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const hex = (digits) => Buffer.from(digits, "hex");
/** Encodes by inverting the decoder of a one-byte encoding. */
function encode(text, encoding) {
  const table = new TextDecoder(encoding).decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));
  return Buffer.from([...text].map((letter) => table.indexOf(letter)));
}

const WATER = encode("вода", "windows-1251");
const RUSSIAN = "Поливайте грядки рано утром, пока солнце ещё не поднялось, и вода успеет впитаться в почву.";
const POLISH =
  "Podlewaj grządki wcześnie rano, zanim wzejdzie słońce, żeby woda zdążyła się wchłonąć i nie wyparowała.";
const CZECH =
  "Zalévejte záhony brzy ráno, než vyjde slunce, aby se voda stačila vsáknout do půdy a zbytečně se neodpařila.";
const GERMAN = "Gießen Sie die Beete früh am Morgen, bevor die Sonne höher steht.";
const JAPANESE = hex("92a982cc82a482bf82c9908582f082e282e882dc82b782b5814196e982cd82e282e882dc82b982f18142");

test.each([
  ["a byte order mark beats the header", bytes("\ufeff<p>вода"), "windows-1251", "вода"],
  ["UTF-16 with a mark", Buffer.from("\ufeff<p>вода", "utf16le"), "utf-8", "вода"],
  ["big-endian UTF-16", Buffer.from("\ufeff<p>вода", "utf16le").swap16(), undefined, "вода"],
  ["UTF-16 without a mark", Buffer.from("<p>вода", "utf16le"), undefined, "вода"],
  ["the header beats the meta tag", bytes("<meta charset=utf-8>", WATER), '"Windows-1251"', "вода"],
  ["an unknown label gives way", bytes("<meta charset=cp1251>", WATER), "none", "вода"],
  [
    "http-equiv",
    bytes('<META CONTENT="text/html; charset=windows-1251" HTTP-EQUIV=Content-Type>', WATER),
    undefined,
    "вода",
  ],
  ["a late meta tag", bytes(`<style>${" ".repeat(9000)}</style><meta charset='cp1251'>`, WATER), undefined, "вода"],
  [
    "a meta tag in a script",
    bytes(`<script>t = '<meta charset="gbk">'</script><meta charset=utf-8>вода`),
    undefined,
    "вода",
  ],
  ["an empty charset", bytes('<meta http-equiv=content-type content="text/html; charset=">вода'), undefined, "вода"],
  ["a slash after the label", bytes("<meta charset=cp1251/>", WATER), undefined, "вода"],
  ["a semicolon after the label", bytes('<meta charset="cp1251;">', WATER), undefined, "вода"],
  ["x-user-defined in a meta tag", bytes("<meta charset=x-user-defined>caf", hex("e9")), undefined, "café"],
  ["a meta tag in a comment", bytes("<!-- <meta charset=koi8-r> --><meta charset=cp1251>", WATER), undefined, "вода"],
  ["a description that says charset", bytes('<meta name=description content="charset=koi8-r">вода'), undefined, "вода"],
  ["an XML declaration", bytes('<?xml version="1.0" encoding="windows-1251"?><p>', WATER), undefined, "вода"],
  ["a meta tag that claims UTF-16", bytes("<meta charset=utf-16>вода"), undefined, "вода"],
  ["Latin-1 means windows-1252", hex("9380359420e9"), "iso-8859-1", "“€5” é"],
  ["ASCII means windows-1252", hex("9380359420e9"), "us-ascii", "“€5” é"],
  ["UTF-8 under a stale Western meta tag", bytes("<meta charset=iso-8859-1>café"), undefined, "café"],
  ["Shift_JIS", hex("9085"), "x-sjis", "水"],
  ["EUC-JP", hex("bfe5"), "euc-jp", "水"],
  ["ISO-2022-JP", hex("1b24423f651b2842"), undefined, "水"],
  ["GB2312 means GBK", hex("cbaee946"), "gb2312", "水镕"],
  ["Big5", hex("a4f4"), "big5", "水"],
  ["EUC-KR", hex("b9b0"), "ks_c_5601-1987", "물"],
  ["undeclared UTF-8", bytes("<p>вода 水 🌱"), undefined, "вода 水 🌱"],
  ["undeclared UTF-8 with a stray byte", bytes("<p>вода ", hex("ff")), undefined, "вода \ufffd"],
  ["undeclared Western text", encode(GERMAN, "iso-8859-15"), undefined, GERMAN],
  ["undeclared Russian", encode(RUSSIAN, "windows-1251"), undefined, RUSSIAN],
  ["undeclared Polish", bytes('<html lang="pl">', encode(POLISH, "iso-8859-2")), undefined, POLISH],
  ["undeclared Czech", encode(CZECH, "windows-1250"), undefined, CZECH],
  [
    "UTF-8 under a late meta tag that is stale",
    bytes(`<style>${" ".repeat(9000)}</style><meta charset=cp1251>вода`),
    undefined,
    "вода",
  ],
  ["undeclared Japanese", JAPANESE, undefined, "朝のうちに水をやりますし、夜はやりません。"],
  ["character references", bytes("&eacute &notit; &#150; &#x1F331; &bogus;"), undefined, "é ¬it; – 🌱 &bogus;"],
  [
    "UTF-8 in attributes and titles",
    bytes('<p>é<img alt="вода&amp;水"><a href="/é">à</a>'),
    undefined,
    "é вода&水 [à](https://example.org/%C3%A9)",
  ],
])("%s", (_, body, charset, text) => {
  expect(read(body, { contentType: charset ? `text/html; charset=${charset}` : "text/html" }).content).toBe(text);
});

test("plain text is not searched for a declaration", () => {
  const text = "<meta charset=koi8-r> вода";
  expect(decodeText(bytes(text), { kind: "text" })).toBe(text);
});
