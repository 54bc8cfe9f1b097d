// A player's place in each table.
import { boardRoute, everyItem, ifMissing } from "../lib/api.js";
import { withFormats } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { exact, periodName, scoreText, segmentName } from "../lib/format.js";
import { links } from "../lib/links.js";
import { pagedTable, pageOf } from "./tables.js";

/** @typedef {api.Standing & {format: api.Format}} Row */

/**
 * Reads a player's standings, with the current periods first and then the latest to have ended.
 * The API lists past periods from the oldest, so this reads to the end.
 * @param {string} player @param {AbortSignal} signal
 * @returns {Promise<api.Standing[]>}
 */
export async function placesOf(player, signal) {
  /** @type {api.Standing[]} */
  const standings = (await everyItem("/v1/players/standings", "standings", signal, { player }).catch(ifMissing)) ?? [];
  const dated = [...new Set(standings.filter(({ period }) => period !== "all").map(({ board }) => board))];
  /** @type {Map<string, number>} When each past period ended, by board and period. */
  const ends = new Map();
  await Promise.all(
    dated.map(async (board) => {
      /** @type {api.Period[]} */
      const periods = (await everyItem(boardRoute(board, "periods"), "periods", signal).catch(ifMissing)) ?? [];
      for (const { id, state, end = "" } of periods) if (state !== "open") ends.set(`${board} ${id}`, Date.parse(end));
    }),
  );
  const endOf = (/** @type {api.Standing} */ { board, period }) => ends.get(`${board} ${period}`) ?? Number.MAX_VALUE;
  return standings.sort((a, b) => endOf(b) - endOf(a));
}

/** @param {string} player @param {api.Standing[]} standings @param {AbortSignal} signal */
export function placesTable(player, standings, signal) {
  /** @type {Column<Row>[]} */
  const columns = [
    {
      title: "Table",
      class: "wide",
      cell: ({ board, period, segment }) =>
        h(
          "span",
          { class: "player" },
          h("a", { href: links.board(board, { period, segment, around: player }) }, board),
          h("span", { class: "muted" }, periodName(period), segment && ` · ${segmentName(segment)}`),
        ),
    },
    {
      title: "Rank",
      class: "number",
      cell: ({ rank, total }) => [h("strong", {}, exact(rank)), h("span", { class: "muted" }, ` of ${exact(total)}`)],
    },
    { title: "Score", class: "number score", cell: ({ score, format }) => scoreText(score, format) },
  ];
  return pagedTable({
    name: "standings",
    columns,
    className: "",
    async load(cursor) {
      const [page, next] = pageOf(standings, cursor, 10);
      return [await withFormats(page, signal), next];
    },
  });
}
