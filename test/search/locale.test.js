import fc from "fast-check";
import { expect, test } from "vitest";
import { braveCountry, braveLanguage, searxngLanguage } from "../../src/search/locale.ts";

const _ = undefined;

test.each([
  // language, country → Brave's search_lang and country, SearXNG's language
  [_, _, _, _, _],
  ["ja", _, "jp", _, "ja"],
  ["JA", "jp", "jp", "JP", "ja-JP"],
  ["zh", _, "zh-hans", _, "zh"],
  ["zh", "TW", "zh-hant", "TW", "zh-TW"],
  ["zh-HK", _, "zh-hant", "HK", "zh-HK"],
  ["zh-Hant", _, "zh-hant", _, "zh-TW"],
  ["zh_hans_cn", _, "zh-hans", "CN", "zh-CN"],
  ["pt", _, "pt-br", _, "pt"],
  ["pt", "PT", "pt-pt", "PT", "pt-PT"],
  ["pt-BR", _, "pt-br", "BR", "pt-BR"],
  ["pt-br", "PT", "pt-br", "PT", "pt-BR"],
  ["en", "UK", "en-gb", "GB", "en-GB"],
  ["en-US", "all", "en", "ALL", "en-US"],
  ["no", _, "nb", _, "no"],
  ["el", _, "el", _, "el"],
  ["el-GR", _, "el", "GR", "el-GR"],
  [_, "gr", _, "GR", "el-GR"],
  ["iw", _, "he", _, "he"],
  ["deu", _, "de", _, "de"],
  ["es-419", _, "es", "ALL", "es"],
  ["sw", "KE", _, "ALL", "sw-KE"],
  ["de-12", _, "de", _, "de"],
  [_, "DE", _, "DE", "de-DE"],
  [_, "ALL", _, "ALL", _],
])("language %s in country %s", (language, country, ...expected) => {
  const wanted = { language, country };
  expect([braveLanguage(wanted), braveCountry(wanted), searxngLanguage(wanted)]).toEqual(expected);
});

test("every code that the config accepts becomes one that SearXNG does", () => {
  const language = fc.option(fc.stringMatching(/^[a-zA-Z]{2,3}(?:[-_][a-zA-Z\d]{2,4}){0,2}$/), { nil: _ });
  const country = fc.option(fc.stringMatching(/^[a-zA-Z]{2}$/), { nil: _ });
  const holds = (wanted) => {
    expect(searxngLanguage(wanted) ?? "en").toMatch(/^[a-z]{2,3}(?:-[A-Z]{2})?$/);
    expect(braveLanguage(wanted) ?? "en").toMatch(/^[a-z]{2}(?:-[a-z]+)?$/);
    expect(braveCountry(wanted) ?? "US").toMatch(/^(?:[A-Z]{2}|ALL)$/);
  };
  fc.assert(fc.property(fc.record({ language, country }), holds), { seed: 6, numRuns: 1000 });
});
