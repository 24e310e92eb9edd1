import { expect, test } from "vitest";
import { extract } from "../../src/extract/index.ts";

const PROSE = "<p>Water the beds early in the morning, before the sun is high.</p>".repeat(5);
const RUSSIAN = "Садоводы собрали рекордный урожай яблок";
const GREEK = "Οι κηπουροί μάζεψαν περισσότερα μήλα φέτος";

test.each([
  ["Barrels [Tales of Mud]", '<h1><a href="/">Tales of Mud</a></h1><h2>Barrels</h2>', "Barrels"],
  ["Barrels - Tales of Mud", '<h1 class="site-title">Tales of Mud</h1><h2>Barrels</h2>', "Barrels"],
  ["Tales of Mud » Barrels", '<h1><a href="https://example.org/">Tales of Mud</a></h1>', "Barrels"],
  ["Barrels ~ Tales of Mud", '<a href="/index.php"><img src="l.png" alt="Tales of Mud"></a>', "Barrels"],
  [
    "Mud » Archive » Filling a barrel in May",
    '<h1><a href="/b/">Mud</a></h1><h2>Filling a barrel in May</h2>',
    "Filling a barrel in May",
  ],
  [`Sad.ru: В мире: ${RUSSIAN}`, '<a href="/world">В мире</a>', RUSSIAN],
  [`Новости :: ${RUSSIAN}`, `<h1><a href="/n">Новости</a></h1><div class="title">${RUSSIAN}</div>`, RUSSIAN],
  [`Ο Κήπος της Κυριακής - ${GREEK}`, `<table><tr><td><font size="5"><b>${GREEK}</b></font></table>`, GREEK],
  ["Rekordowe zbiory jabłek w tym roku - Kraj - Wiadomości - Sady.pl", "", "Rekordowe zbiory jabłek w tym roku"],
  ["今年苹果产量创下新高_农业频道_果园网", "", "今年苹果产量创下新高"],
  ["今年苹果产量创下新高-果园日报", "", "今年苹果产量创下新高"],
  ["Growers bring in a record crop of apples - Fernwick Times", "", "Growers bring in a record crop of apples"],
  ["Frost in May - growers fear for the crop", "", "Frost in May - growers fear for the crop"],
  ["Apples: growers bring in a record crop", '<a href="/apples">Apples</a>', "Apples: growers bring in a record crop"],
  ["Result in std::result", "", "Result in std::result"],
  [
    "Barrels | All that you need for a dry garden",
    "<h1>Barrels</h1><h2>All that you need for a dry garden</h2>",
    "Barrels",
  ],
  ["Tales of Mud", '<h1><a href="/">Tales of Mud</a></h1>', "Tales of Mud"],
])("the title of %s", async (declared, body, expected) => {
  const { title } = await extract(`<title>${declared}</title>${body}${PROSE}`, { url: "https://example.org/works/88" });
  expect(title).toBe(expected);
});
