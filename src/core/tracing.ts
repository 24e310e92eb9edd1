// Spans through @opentelemetry/api. No attribute may hold a URL, a host or a query: traces are read far more widely
// than the audit log.
import { createRequire } from "node:module";
import type * as OpenTelemetry from "@opentelemetry/api";
import { asToolError } from "./errors.js";

/** The W3C headers of a request, as a client sent them. */
export interface TraceHeaders {
  readonly traceparent?: unknown;
  readonly tracestate?: unknown;
}

type Attributes = Record<string, string | number | boolean | undefined>;
type Api = typeof OpenTelemetry;

/** Where every copy of the API keeps what a program has registered. */
const REGISTRY = Symbol.for("opentelemetry.js.api.1");
const TRACEPARENT = /^(?!ff)[\da-f]{2}-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})(?:-|$)/;
/** The SDK and its instrumentations record and send nothing in a context that has this key. */
const SUPPRESS_TRACING = "OpenTelemetry SDK Context Key SUPPRESS_TRACING";

let loaded: Api | undefined;

/** The API is loaded only once the program has registered a tracer provider. */
function apiInUse(): Api | undefined {
  if (!(globalThis as { [REGISTRY]?: { trace?: unknown } })[REGISTRY]?.trace) return undefined;
  loaded ??= createRequire(import.meta.url)("@opentelemetry/api") as Api;
  return loaded;
}

function parentFrom(api: Api, { traceparent, tracestate }: TraceHeaders): OpenTelemetry.Context {
  const active = api.context.active();
  const [, traceId = "", spanId = "", flags = ""] =
    TRACEPARENT.exec(typeof traceparent === "string" ? traceparent : "") ?? [];
  const traceState = typeof tracestate === "string" ? api.createTraceState(tracestate) : undefined;
  const remote = { traceId, spanId, traceFlags: Number.parseInt(flags, 16), traceState, isRemote: true };
  // An instrumented HTTP server has already continued the trace, with a span of its own.
  const isContinued = api.trace.getSpanContext(active)?.traceId === traceId;
  return api.isSpanContextValid(remote) && !isContinued ? api.trace.setSpanContext(active, remote) : active;
}

export class Span {
  readonly #api: Api;
  readonly #span: OpenTelemetry.Span;
  readonly #context: OpenTelemetry.Context;

  private constructor(api: Api, name: string, options: OpenTelemetry.SpanOptions, parent: OpenTelemetry.Context) {
    this.#api = api;
    this.#span = api.trace.getTracer("triggerfish-web").startSpan(name, options, parent);
    this.#context = api.trace.setSpan(parent, this.#span);
  }

  /** Undefined in a program that does not trace. Without valid headers, its parent is the program's active span. */
  static start(name: string, attributes: Attributes, headers: TraceHeaders = {}): Span | undefined {
    const api = apiInUse();
    return api && new Span(api, name, { attributes }, parentFrom(api, headers));
  }

  /** For a request that is sent, or refused, on this span's behalf. */
  child(name: string, attributes: Attributes): Span {
    return new Span(this.#api, name, { attributes, kind: this.#api.SpanKind.CLIENT }, this.#context);
  }

  /** Spans that the program starts in `work`, as in a hook or a guarded function, become children of this one. */
  around<T>(work: () => T): T {
    return this.#api.context.with(this.#context, work);
  }

  /** Only the error's code and rule are recorded, since its message may quote an address. */
  end(attributes: Attributes, error?: { code: string; rule?: string }): void {
    this.#span.setAttributes({ ...attributes, "error.type": error?.code, "triggerfish.rule": error?.rule });
    if (error) this.#span.setStatus({ code: this.#api.SpanStatusCode.ERROR });
    this.#span.end();
  }
}

/** Ends the span, if there is one, when `work` does. */
export function endingSpan<T>(
  span: Span | undefined,
  work: Promise<T>,
  describe: (result: T) => Attributes = () => ({}),
): Promise<T> {
  if (!span) return work;
  work.then(
    (result) => span.end(describe(result)),
    (error: unknown) => span.end({}, asToolError(error)),
  );
  return work;
}

/** Instrumented, `node:dns` would record a host, and `node:http` would record a URL and send `traceparent` with it. */
export function untraced<T>(work: () => T): T {
  const api = apiInUse();
  return api
    ? api.context.with(api.context.active().setValue(api.createContextKey(SUPPRESS_TRACING), true), work)
    : work();
}
