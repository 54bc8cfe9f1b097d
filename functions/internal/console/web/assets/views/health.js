import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { exact, localTime, words } from "../lib/format.js";
import { digits } from "../lib/json.js";
import { links } from "../lib/links.js";
import { poll } from "../lib/live.js";
import { card, facts, heading, note, problem } from "../parts/page.js";
import { recount } from "../parts/recount.js";

/** @type {View} */
export async function healthView({ signal }) {
  const rate = gauge("Events a second", "Since the last reading");
  const lag = gauge("Lag", "Sent to visible, latest batch");
  const queue = gauge("Queue", "Events waiting in lanes");
  const tasks = gauge("Background tasks", "Due now");
  const letters = gauge("Dead letters", h("a", { href: links.letters }, "See them"));
  const [trouble, outcomes, instance] = [
    h("div", { class: "outcome" }),
    h("div", { class: "body" }),
    h("div", { class: "body" }),
  ];
  /** @type {{at: number, events: number, started: string} | undefined} */
  let last;

  async function read() {
    /** @type {api.Status} */
    const status = await get("/v1/status", {}, signal);
    const now = {
      at: performance.now(),
      events: Object.values(status.events).reduce((a, b) => a + b, 0),
      started: status.started,
    };
    // Counts from two instances, or from before a restart, cannot be compared.
    rate.show(
      last?.started === now.started ? exact(Math.round((1000 * (now.events - last.events)) / (now.at - last.at))) : "–",
    );
    last = now;
    const seconds = Number(digits(status.lag_seconds));
    lag.show(seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);
    queue.show(exact(status.queue_depth));
    tasks.show(exact(status.pending_maintenance));
    letters.show(exact(status.dead_letters), status.dead_letters > 0);
    fill(trouble);
    fill(
      outcomes,
      now.events > 0 ? bars(status.events, now.events) : note("This instance has applied no events since it started."),
    );
    fill(
      instance,
      facts([
        ["Version", status.version],
        ["Mode", `${status.mode}, role ${status.role}`],
        ["Started", localTime(status.started)],
        ["Transactions", exact(status.batches)],
        ["Events in each", status.mean_batch.toFixed(1)],
        ["Conflicts", exact(status.conflicts)],
        ["Store reads", exact(status.store_reads)],
        ["Store writes", exact(status.store_writes)],
      ]),
    );
  }
  await read();
  poll(3000, signal, read, (error) => fill(trouble, problem(error)));

  return [
    heading("Pipeline health", {
      about: "Background tasks and dead letters are the whole store's. The rest is from the instance that answers.",
    }),
    trouble,
    h(
      "div",
      { class: "gauges" },
      [rate, lag, queue, tasks, letters].map(({ element }) => element),
    ),
    h("div", { class: "columns even" }, card("Events by outcome", outcomes), card("This instance", instance)),
    recount(signal),
  ];
}

/** @param {string} title @param {Child} hint */
function gauge(title, hint) {
  const value = h("strong");
  return {
    element: h(
      "section",
      { class: "card gauge", "aria-label": title },
      h("h2", {}, title),
      value,
      h("small", {}, hint),
    ),
    /** @param {string} text */
    show: (text, alarming = false) => fill(value, text).classList.toggle("alarming", alarming),
  };
}

/** @param {Record<string, number>} counts @param {number} total */
function bars(counts, total) {
  const sorted = Object.entries(counts).sort(([, a], [, b]) => b - a);
  return h(
    "div",
    { class: "bars" },
    sorted.map(([outcome, count]) => [
      h("span", { class: "verb" }, words(outcome)),
      h("progress", { value: count, max: total, "aria-hidden": "true" }),
      h("span", { class: "number" }, exact(count)),
    ]),
  );
}
