// A player's place in each table.
import { boardRoute, everyItem, get, ifMissing } from "../lib/api.js";
import { withFormats } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { exact, periodName, scoreText, segmentName } from "../lib/format.js";
import { links } from "../lib/links.js";
import { tierBadge } from "./page.js";
import { pagedTable, pageOf } from "./tables.js";

/** @typedef {api.Standing & {format: api.Format}} Row */

const pageSize = 10;

/**
 * Returns a function that reads a player's standings until it has more than some count of them, or all.
 * Current periods come first, and then the latest to have ended. The API lists those from the oldest,
 * so none is given out before all are read.
 * @param {string} player @param {AbortSignal} signal
 */
export function placesOf(player, signal) {
  /** @type {api.Standing[]} */
  const current = [];
  /** @type {(api.Standing & {ended: number})[]} */
  const past = [];
  /** @type {Map<string, api.Period[]>} */
  const periods = new Map();
  /** @type {string | undefined} */
  let cursor = "";

  /** @param {string} board */
  async function readPeriods(board) {
    periods.set(board, (await everyItem(boardRoute(board, "periods"), "periods", signal).catch(ifMissing)) ?? []);
  }
  async function readPage() {
    /** @type {api.Page<"standings", api.Standing> | undefined} */
    const page = await get("/v1/players/standings", { player, cursor, limit: 100 }, signal).catch(ifMissing);
    const standings = page?.standings ?? [];
    const unread = standings.filter(({ board, period }) => period !== "all" && !periods.has(board));
    await Promise.all([...new Set(unread.map(({ board }) => board))].map(readPeriods));
    for (const standing of standings) {
      const { state = "open", end = "" } = periods.get(standing.board)?.find(({ id }) => id === standing.period) ?? {};
      if (state === "open" || state === "closing") current.push(standing);
      else past.push({ ...standing, ended: Date.parse(end) });
    }
    cursor = page?.next;
  }

  return async (count = pageSize) => {
    while (cursor !== undefined && current.length <= count) await readPage();
    return cursor === undefined ? [...current, ...past.sort((a, b) => b.ended - a.ended)] : current;
  };
}

/** @param {string} player @param {ReturnType<typeof placesOf>} readPlaces @param {AbortSignal} signal */
export function placesTable(player, readPlaces, signal) {
  /** @type {Column<Row>[]} */
  const columns = [
    {
      title: "Table",
      class: "wide",
      cell: ({ board, period, segment, format, tier }) =>
        h(
          "span",
          { class: "player" },
          h("a", { href: links.board(board, { period, segment, around: player }) }, board),
          h("span", { class: "muted" }, periodName(period), segment && ` · ${segmentName(segment)}`),
          tierBadge(tier),
          format.divisions && !segment && h("a", { href: links.league(board, { period, player }) }, "Group"),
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
      const [page, next] = pageOf(await readPlaces(Number(cursor) + pageSize), cursor, pageSize);
      return [await withFormats(page, signal), next];
    },
  });
}
