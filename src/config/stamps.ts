import { stat } from "node:fs/promises";

/** Links are followed, so one that now leads to another file, as when Kubernetes updates a mount, is a change. */
async function stampOf(file: string): Promise<string> {
  const found = await stat(file, { bigint: true }).catch(() => undefined);
  return found?.isFile() ? [found.dev, found.ino, found.size, found.mtimeNs, found.ctimeNs].join() : "none";
}

/** The files that a config was made from, each as it stood just before it was read. */
export class FileStamps {
  readonly #stamps = new Map<string, string>();

  async note(file: string): Promise<void> {
    if (!this.#stamps.has(file)) this.#stamps.set(file, await stampOf(file));
  }

  /** Empty while every file is as it was. Otherwise it is the same text for as long as they stay as they are now. */
  async changes(): Promise<string> {
    const changed = [...this.#stamps].map(async ([file, before]) => {
      const now = await stampOf(file);
      return now === before ? "" : `${file} ${now}\n`;
    });
    return (await Promise.all(changed)).join("");
  }
}
