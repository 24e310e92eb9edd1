import type { Limiter } from "../core/limiter.js";

const BUCKETS_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, Number.POSITIVE_INFINITY];

const FAMILIES = {
  calls_total: ["counter", "Tool calls, by tool, verdict and error code."],
  calls_blocked_total: ["counter", "Blocked calls, by tool and the rule that refused them."],
  group_calls_total: ["counter", "Tool calls, once for each of the caller's groups that the config names."],
  call_duration_seconds: ["histogram", "Time from a call's arrival to its answer, waiting included."],
  calls_running: ["gauge", "Calls that are running."],
  calls_waiting: ["gauge", "Calls in the queue."],
  requests_refused_total: ["counter", "Requests turned away before they became calls, by reason."],
  config_reloads_total: ["counter", "Reloads of the config, by whether they were applied or refused."],
  config_last_reload_successful: ["gauge", "0 while the config on disk is not the one in force."],
} as const;

interface CountedCall {
  readonly tool: string;
  readonly verdict: string;
  readonly code: string | undefined;
  readonly rule: string | undefined;
  readonly groups: readonly string[];
}

/** Rules and groups have the names that the operator gave them. */
function quoted(value: string): string {
  return `"${value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

/** Prometheus metrics. Every label's value comes from a fixed list or from the config, so none holds a URL. */
export class Metrics {
  readonly #queue: Limiter;
  // An alert on a counter's increase misses the first event unless the series starts at zero.
  readonly #series = new Map([
    ['config_reloads_total{result="applied"}', 0],
    ['config_reloads_total{result="refused"}', 0],
    ["config_last_reload_successful", 1],
  ]);

  constructor(queue: Limiter) {
    this.#queue = queue;
  }

  countCall({ tool, verdict, code = "", rule = "", groups }: CountedCall, seconds: number): void {
    this.#add(`calls_total{tool="${tool}",verdict="${verdict}",code="${code}"}`, 1);
    if (rule) this.#add(`calls_blocked_total{tool="${tool}",rule=${quoted(rule)}}`, 1);
    for (const group of groups)
      this.#add(
        `group_calls_total{group=${quoted(group)},tool="${tool}",verdict="${verdict}",rule=${quoted(rule)}}`,
        1,
      );
    for (const bound of BUCKETS_SECONDS) {
      const label = Number.isFinite(bound) ? bound : "+Inf";
      this.#add(`call_duration_seconds_bucket{tool="${tool}",le="${label}"}`, seconds <= bound ? 1 : 0);
    }
    this.#add(`call_duration_seconds_sum{tool="${tool}"}`, seconds);
    this.#add(`call_duration_seconds_count{tool="${tool}"}`, 1);
  }

  countRefusal(reason: string): void {
    this.#add(`requests_refused_total{reason="${reason}"}`, 1);
  }

  countReload(result: "applied" | "refused"): void {
    this.#add(`config_reloads_total{result="${result}"}`, 1);
    this.#series.set("config_last_reload_successful", result === "applied" ? 1 : 0);
  }

  /** In the text exposition format. */
  render(): string {
    this.#series.set("calls_running", this.#queue.running).set("calls_waiting", this.#queue.waiting);
    const lines = Object.entries(FAMILIES).flatMap(([family, [type, help]]) => [
      `# HELP triggerfish_web_${family} ${help}`,
      `# TYPE triggerfish_web_${family} ${type}`,
      ...[...this.#series]
        .filter(([series]) => series.startsWith(family))
        .map(([series, value]) => `triggerfish_web_${series} ${value}`),
    ]);
    return `${lines.join("\n")}\n`;
  }

  #add(series: string, amount: number): void {
    this.#series.set(series, (this.#series.get(series) ?? 0) + amount);
  }
}
