import { once } from "node:events";
import { startCommand } from "./replica.js";

/** `audit --follow`, as a program that ships the log would run it: from the position of the last whole line it got. */
export class Follower {
  records = [];
  #configFile;
  #child;
  #closed;

  constructor(configFile) {
    this.#configFile = configFile;
    this.#start();
  }

  get isRunning() {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  async kill() {
    this.#child.kill("SIGKILL");
    await this.#closed;
  }

  async restart() {
    await this.kill();
    this.#start();
  }

  #start() {
    const after = this.records.at(-1)?.position ?? 0;
    this.#child = startCommand(["audit", "--follow", "--json", "--after", after, "--config", this.#configFile]);
    this.#closed = once(this.#child, "close");
    this.#child.stderr.resume();
    let unfinished = "";
    this.#child.stdout.setEncoding("utf8").on("data", (text) => {
      const lines = (unfinished + text).split("\n");
      unfinished = lines.pop();
      this.records.push(...lines.map((line) => JSON.parse(line)));
    });
  }
}
