import { everyItem, get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { exact } from "../lib/format.js";
import { links, refresh } from "../lib/links.js";
import { eventName } from "../parts/actions.js";
import { confirm } from "../parts/forms.js";
import { letterButtons, letterRoute } from "../parts/letters.js";
import { empty, heading, note, timestamp, toast } from "../parts/page.js";
import { pagedTable } from "../parts/tables.js";

/** @type {Column<api.Letter>[]} */
const columns = [
  { title: "Reason", class: "text", cell: ({ id, reason }) => h("a", { href: links.letter(id) }, reason) },
  {
    title: "Event",
    cell: ({ event, source }) => (event ? eventName(event, source) : h("span", { class: "muted" }, "Unreadable")),
  },
  { title: "Published", cell: ({ time }) => timestamp(time) },
  { title: "", class: "buttons", cell: (letter) => letterButtons(letter, refresh) },
];

/** @type {View} */
export async function lettersView({ signal }) {
  const list = await pagedTable(
    columns,
    async (cursor) => {
      /** @type {api.Page<"letters", api.Letter>} */
      const page = await get("/v1/dead-letters", { cursor }, signal);
      return [page.letters, page.next];
    },
    empty("No dead letters", note("Nothing is waiting for you here.")),
  );
  return [
    heading("Dead letters", {
      about:
        "Messages that could not be applied. Mend the cause, such as a missing board, and retry: an event never counts twice.",
      actions:
        list.querySelector("table") && h("button", { id: "retry-all", onclick: () => retryAll(signal) }, "Retry all"),
    }),
    h("div", { class: "card" }, list),
  ];
}

/** @param {AbortSignal} signal */
function retryAll(signal) {
  const body = h("p", {}, "Each message is applied again. Those that still break a rule stay here.");
  confirm({ title: "Retry every dead letter?", verb: "Retry all", body }, async (report, closed) => {
    let [settled, kept] = [0, 0];
    const tally = () => `${exact(settled)} settled, ${exact(kept)} still rejected.`;
    for await (const { id } of /** @type {AsyncGenerator<api.Letter>} */ (
      everyItem("/v1/dead-letters", "letters", signal)
    )) {
      if (closed.aborted) break;
      /** @type {api.Result} */
      const { outcome } = await post(`${letterRoute(id)}/retry`);
      if (outcome === "rejected") kept++;
      else settled++;
      report(tally());
    }
    toast(tally());
    if (!signal.aborted) refresh();
  });
}
