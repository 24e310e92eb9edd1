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

export interface ExtractedDocument extends Metadata {
  content: string;
  warnings: Warning[];
}

export interface ReadOptions extends Omit<ExtractOptions, "signal"> {
  /** Return the whole decoded body as `content`. */
  raw?: boolean;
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
