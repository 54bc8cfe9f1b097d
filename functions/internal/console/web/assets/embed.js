// The read-only page of one board. It never reads the key that the console stores.
import { hasStatus, messageOf, useKey } from "./lib/api.js";
import { byId, fill, h } from "./lib/dom.js";
import { decimalsOf, exact, periodName, segmentName } from "./lib/format.js";
import { watch } from "./lib/live.js";
import { liveRows } from "./parts/rows.js";

const board = decodeURIComponent(location.pathname.slice("/embed/".length));
const {
  title = board,
  limit = "10",
  period,
  segment,
  theme = "",
  background = "",
} = Object.fromEntries(new URLSearchParams(location.search));

// A browser sends the fragment to no server, so the key stays out of access logs.
useKey(decodeURIComponent(/^#key=(.*)/.exec(location.hash)?.[1] ?? ""));
addEventListener("hashchange", () => location.reload());
Object.assign(document.body.dataset, { theme, background });
document.title = title || board;

const [scope, list, message] = [h("p"), h("ol"), h("p", { class: "message", role: "status" }, "Loading…")];
fill(byId("main"), title && h("header", {}, h("h1", {}, title), scope), list, message);

let decimals = 0;
const showRows = liveRows(list, (entry) =>
  h(
    "li",
    { "data-rank": entry.rank },
    h("span", { class: "rank" }, h("span", {}, exact(entry.rank))),
    h("bdi", {}, entry.name || entry.player),
    h("span", { class: "score" }, exact(entry.score, decimals)),
  ),
);

/** @param {api.EntryPage} page */
function show(page) {
  // The board's config may be closed to this page, so the scores show how many decimals to write.
  if (decimalsOf(page.entries) > decimals) {
    decimals = decimalsOf(page.entries);
    showRows([]);
  }
  showRows(page.entries);
  fill(scope, periodName(page.period), segment && ` · ${segmentName(segment)}`);
  fill(message, page.entries.length === 0 && "No scores yet");
}

/** The last standings stay up while the page reconnects. @param {unknown} error */
function explain(error) {
  if (hasStatus(error, 401, 403))
    fill(message, "This board needs a read key. Add #key=KEY to the address, or run the server with --public-read.");
  else fill(message, list.childElementCount > 0 && !hasStatus(error, 404) ? "Reconnecting…" : messageOf(error));
}

watch(board, { limit, period, segment }, new AbortController().signal, show, explain);
