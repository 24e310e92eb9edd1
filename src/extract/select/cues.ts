import { mix, WordTable } from "../html/words.js";
import type { Block } from "./block.js";
import { tallyOf } from "./tally.js";

/**
 * Words by which pages speak of themselves instead of their subject, in more languages than the corpus can teach.
 * An underscore joins two words in a row. A cue in ideographs has two or three.
 */
const CUES = {
  pointer: `related read_more read_also also_read read_next see_also see_more must_read more_on recommended previously
    may_also might_also more_stories more_from t_miss lesen_sie auch_lesen lies_auch lesetipp siehe_auch mehr_zum mehr_dazu
    auch_interessant weiterlesen interessieren lire_aussi lire_également voir_aussi à_lire lea leer_más lee_también
    ver_también vea_también interesar relacionado relacionada leia veja_também leggi_anche lees_ook lees_meer läs_också
    läs_mer les_også læs_også lue_myös czytaj zobacz čtěte читайте читай по_теме смотрите подробнее διαβάστε σχετικά δείτε powiązane polecamy baca_juga 相关 相關
    推荐 推薦 延伸 更多 関連 관련`,
  appeal: `subscribe subscriber subscribers subscription newsletter newsletters sign_up signing_up inbox follow_us donate
    donation patreon click_here tap_here our_app support_us support_our contact_us email_us share_this the_comments
    abonnieren abonniere abonnement klicken spenden kommentaren folgen_sie folge_uns abonnez inscrivez suivez cliquez
    suscríbete suscríbase suscripción síguenos únete boletín clic assine inscreva clique iscriviti abbonati seguici clicca
    nieuwsbrief abonneer nyhetsbrev subskrybuj kliknij подписывайтесь подпишитесь подписка εγγραφή 订阅 訂閱 扫码 点击 登录 注册 登入 구독`,
  network:
    "facebook twitter instagram telegram whatsapp youtube linkedin pinterest tiktok flipboard bluesky mastodon rss",
  credit: `photo photos photograph image images picture pictured credit credits courtesy illustration screenshot getty
    shutterstock istock unsplash pixabay alamy imago foto fotos bild bilder titelbild symbolbild abbildung grafik crédit
    crédito imagen imagem immagine fot zdjęcie kuva фото φωτό φωτογραφία 图片 圖片 摄影 写真 사진`,
  legal: `copyright rights_reserved affiliate commission disclaimer disclosure republish republished redistributed
    views_expressed privacy_policy cookies contributed_to reporting_by editing_by originally_published originally_appeared
    urheberrecht rechte_vorbehalten datenschutzerklärung provision droits_réservés derechos_reservados direitos_reservados
    riproduzione zastrzeżone защищены перепечатка 版权 版權 转载 轉載 免责 著作権 무단`,
  advertisement: `advertisement advertisements advertising advert ad ads sponsored continues_below continue_reading anzeige
    werbung publicité publicidad publicidade pubblicità advertentie annons annonse mainos reklama reklam реклама διαφήμιση 广告 廣告 広告 광고`,
  filing: `posted published updated filed_under tagged tags category categories min_read comments pingback trackback
    veröffentlicht aktualisiert verfasst schlagwörter kategorie kommentare lesezeit publié publicado actualizado etiquetas
    pubblicato aggiornato gepubliceerd opublikowano tagi komentarze опубликовано теги комментарии комментариев
    σχόλια δημοσίευση 发表 發表 发布 编辑 編輯 来源 來源 标签 评论 評論 回复 投稿 댓글`,
} as const;

export const CUE_COUNT = Object.keys(CUES).length;
/** Each kind's place in a block's tally. */
export const Cue = Object.fromEntries(Object.keys(CUES).map((name, place) => [name, place])) as {
  readonly [name in keyof typeof CUES]: number;
};

const OPENING_WORDS = 4;
const pairOf = (first: number, second: number): number => mix(mix(first, second), second >> 15);

const kindsByHash = new Map<number, number>();
for (const [kind, phrases] of Object.values(CUES).entries()) {
  for (const phrase of phrases.split(/\s+/)) {
    for (const form of [phrase, phrase.toUpperCase(), phrase.charAt(0).toUpperCase() + phrase.slice(1)]) {
      kindsByHash.set(tallyOf(form.replace("_", " ")).leadingWords.reduce(pairOf), kind + 1);
    }
  }
}
const KINDS = WordTable.from(kindsByHash);

/** The cues among the first words of a page's blocks. */
export class Cues {
  private readonly counts: Uint8Array;
  private readonly openings: Uint8Array;

  constructor(blocks: readonly Block[]) {
    this.counts = new Uint8Array(blocks.length * CUE_COUNT);
    this.openings = new Uint8Array(blocks.length);
    for (let i = 0; i < blocks.length; i++) {
      const { leadingWords } = blocks[i] as Block;
      for (let at = 0, previous = 0; at < leadingWords.length; at++) {
        const word = leadingWords[at] as number;
        const kind = (KINDS.get(pairOf(previous, word)) || KINDS.get(word)) - 1;
        previous = word;
        if (kind < 0) continue;
        this.counts[i * CUE_COUNT + kind] = this.count(i, kind) + 1;
        if (at < OPENING_WORDS) this.openings[i] = (this.openings[i] as number) | (1 << kind);
      }
    }
  }

  count(block: number, kind: number): number {
    return this.counts[block * CUE_COUNT + kind] as number;
  }

  opens(block: number, kind: number): boolean {
    return ((this.openings[block] as number) & (1 << kind)) !== 0;
  }
}
