export interface ExtractOptions {
  /** Where the bytes came from. Relative links are resolved against it. */
  url?: string;
  /** The Content-Type header. A missing or wrong one is sniffed. */
  contentType?: string;
  /** Default: "markdown". */
  format?: "markdown" | "text";
  /** Ends the work. With a signal, any document over 32 KB is read on a worker thread, where it can be ended. */
  signal?: AbortSignal;
}

export interface Metadata {
  /** Empty when the document has none. */
  title: string;
  author?: string;
  /** The day of publication, as YYYY-MM-DD. */
  date?: string;
  site?: string;
  language?: string;
}

export interface Warning {
  /** Later releases may add codes. */
  code: "little_content" | "needs_javascript" | "bot_wall" | "login_wall" | "consent_wall" | "no_text" | "truncated";
  /** What happened, in our own words: it never quotes the page. */
  message: string;
}

/** Sizeable text that is not furniture, and was selected away. */
export interface LeftOut {
  /** Later releases may add kinds. */
  kind: "comments" | "reviews" | "text";
  chars: number;
}

/** What a page has beyond the content that was returned. */
export interface Omissions {
  /** The address at which a split article, thread or listing goes on. */
  nextPage?: string;
  /** Set only when something was left out. The largest comes first. */
  leftOut?: LeftOut[];
}

export interface ExtractedDocument extends Metadata, Omissions {
  content: string;
  warnings: Warning[];
}

export interface ReadOptions extends Omit<ExtractOptions, "signal"> {
  /** Return the whole decoded body as `content`. */
  raw?: boolean;
  /** Of a page, return all that a reader can see or open, and select nothing away. */
  full?: boolean;
  /** A value of `Date.now()`. A reader that is still at work then may return what it has, with a warning. */
  stopAt?: number;
  /** Leave `links` empty. Reading a PDF's links takes as long as reading its text. */
  skipLinks?: boolean;
}

/** A document with what a fetch needs beyond the public fields. It must survive `structuredClone`. */
export interface Reading extends ExtractedDocument {
  /** "markdown": `content` has Markdown structure, ours or the server's. "verbatim": raw HTML, JSON, source, text. */
  syntax: "markdown" | "verbatim";
  /** Where each fragment identifier of the page starts in `content`. */
  anchors: Map<string, number>;
  /** Every absolute http(s) link of the page, those outside the main content too. */
  links: string[];
  /** The absolute URL to which a meta refresh sends the reader at once. */
  refresh?: string;
}
