// PDFium, Chromium's PDF library, as WebAssembly. It has no access to files or the network, and runs no scripts.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type Functions, init } from "@embedpdf/pdfium";

/** The C functions themselves: the package's wrappers cost more than most calls do. Pointers are numbers. */
type Api = Record<keyof Functions | "malloc" | "free", (...args: number[]) => number>;
type Exports = Api & { memory: { buffer: ArrayBuffer } };
type Imports = { env: { emscripten_resize_heap(bytes: number): boolean } };

/** Node's types leave this global out. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: Imports) => { exports: Exports };
};

const MAX_MEMORY_BYTES = 512 * 2 ** 20;
/** WebAssembly's memory never shrinks, so an instance that grew past this is not used again. */
const MAX_KEPT_BYTES = 64 * 2 ** 20;
const SCRATCH_BYTES = 64 * 1024;

let compiled: object | undefined;
let idle: Pdfium | undefined;

export class Pdfium {
  readonly api: Exports;
  /** Where functions write their results. */
  readonly out: number;
  readonly #memory: { wasRefused: boolean };
  #ints = new Int32Array(0);
  #floats = new Float32Array(0);
  #doubles = new Float64Array(0);

  private constructor(api: Exports, memory: { wasRefused: boolean }) {
    api.PDFiumExt_Init();
    // An object of so many properties is a hash table. A prototype is not, once it is used, so calls are quicker.
    this.api = Object.create({ ...api });
    this.#memory = memory;
    this.out = api.malloc(SCRATCH_BYTES);
  }

  static async take(): Promise<Pdfium> {
    const kept = idle;
    idle = undefined;
    if (kept) return kept;
    const memory = { wasRefused: false };
    let exports: Exports | undefined;
    // Given the instance, the package does not look for its binary, which it would do with `fetch`.
    const instantiateWasm = (imports: Imports, receive: (instance: object) => void): Exports => {
      const resize = imports.env.emscripten_resize_heap;
      imports.env.emscripten_resize_heap = (bytes) => {
        const fits = bytes >>> 0 <= MAX_MEMORY_BYTES;
        memory.wasRefused ||= !fits;
        return fits && resize(bytes);
      };
      const path = createRequire(import.meta.url).resolve("@embedpdf/pdfium/pdfium.wasm");
      compiled ??= new WebAssembly.Module(readFileSync(path));
      const instance = new WebAssembly.Instance(compiled, imports);
      receive(instance);
      exports = instance.exports;
      return exports;
    };
    const ignore = (): void => {};
    await init({ instantiateWasm, print: ignore, printErr: ignore });
    return new Pdfium(exports as Exports, memory);
  }

  /** Keeps it for the next file. One that threw may be in any state, and must not be given back. */
  giveBack(): void {
    if (!this.isOutOfMemory && this.api.memory.buffer.byteLength <= MAX_KEPT_BYTES) idle = this;
  }

  get isOutOfMemory(): boolean {
    return this.#memory.wasRefused;
  }

  /** The caller frees it. */
  allocate(bytes: number): number {
    const pointer = this.api.malloc(bytes + 1);
    if (!pointer) throw new RangeError("PDFium is out of memory");
    return pointer;
  }

  /** The caller frees it. */
  copyIn(bytes: Uint8Array): number {
    const pointer = this.allocate(bytes.length);
    new Uint8Array(this.api.memory.buffer).set(bytes, pointer);
    return pointer;
  }

  /** A C string that holds until the next is made. */
  key(name: string): number {
    const pointer = this.out + SCRATCH_BYTES - 64;
    Buffer.from(this.api.memory.buffer).write(`${name}\0`, pointer, "latin1");
    return pointer;
  }

  float(index: number): number {
    return (this.#floats[index] ?? this.#renewViews().#floats[index]) as number;
  }

  double(index: number): number {
    return (this.#doubles[index] ?? this.#renewViews().#doubles[index]) as number;
  }

  int(index: number): number {
    return (this.#ints[index] ?? this.#renewViews().#ints[index]) as number;
  }

  /** For a function that fills a buffer and returns the length with the terminator. Too long a string gives "". */
  string(fill: (buffer: number, bytes: number) => number, encoding: "utf16le" | "utf8" = "utf16le"): string {
    const room = SCRATCH_BYTES - 64;
    const length = fill(this.out, room) - (encoding === "utf8" ? 1 : 2);
    if (length <= 0 || length > room - 2) return "";
    return Buffer.from(this.api.memory.buffer, this.out, length).toString(encoding);
  }

  /** When the memory grows, the views of it become empty. */
  #renewViews(): this {
    const { buffer } = this.api.memory;
    this.#ints = new Int32Array(buffer, this.out, 16);
    this.#floats = new Float32Array(buffer, this.out, 16);
    this.#doubles = new Float64Array(buffer, this.out, 8);
    return this;
  }
}
