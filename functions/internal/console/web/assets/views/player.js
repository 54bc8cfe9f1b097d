import { ApiError, boardRoute, get, hasStatus } from "../lib/api.js";
import { boardNames } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { exact, periodName, segmentName } from "../lib/format.js";
import { go, links } from "../lib/links.js";
import { auditLog, eventName } from "../parts/actions.js";
import { select } from "../parts/forms.js";
import { moderation } from "../parts/moderation.js";
import { badge, card, disclosure, empty, heading, needsAdmin, note, problem, timestamp } from "../parts/page.js";
import { pagedTable } from "../parts/tables.js";

/** @type {View} */
export async function playerView({ query, admin, signal }) {
  const player = query.get("id");
  if (!player) throw new ApiError(404, "This address names no player.");
  /** @type {api.Standing[]} */
  const seen = [];
  const standings = await standingsTable(player, seen, signal);
  const known = admin
    ? await get("/v1/players/profile", { player }, signal).catch(ifMissing)
    : await entryOf(player, seen[0], signal);
  const profile = /** @type {api.Player} */ (known ?? { player });
  const act = moderation(profile, signal);

  const title = heading(profile.name || player, {
    parent: ["Players", links.players()],
    about: [
      h("bdi", { class: "id" }, player),
      profile.banned && badge("banned"),
      profile.locked && badge("name locked"),
    ],
    actions: admin && [
      h("button", { id: "rename", onclick: act.rename }, "Rename"),
      profile.banned
        ? h("button", { id: "ban", onclick: act.unban }, "Unban")
        : h("button", { id: "ban", class: "danger", onclick: act.ban }, "Ban"),
      h("button", { id: "erase", class: "danger", onclick: act.erase }, "Erase"),
    ],
  });
  /** @param {Child[]} cards */
  const page = (...cards) => [
    title,
    h(
      "div",
      { class: "columns profile" },
      card("Standings", seen.length > 0 ? standings : unranked(profile, admin && !known)),
      h("div", { class: "stack" }, cards),
    ),
  ];
  if (!admin) return page(card("History and moderation", needsAdmin("This part")));

  const boards = [...new Set([...seen.map(({ board }) => board), ...(await boardNames(signal))])];
  const board = query.get("board") ?? boards[0];
  const picker = select(
    { id: "board", "aria-label": "Board", onchange: () => go(links.player(player, picker.value)) },
    boards.map((name) => [name, name]),
    board,
  );
  const [history, audit] = await Promise.all([
    board && historyTable(player, board, act, signal).catch(problem),
    auditLog(signal, player).catch(problem),
  ]);
  return page(
    board &&
      card("History", history, [
        picker,
        h("button", { id: "remove", class: "danger", onclick: () => act.remove(board) }, "Remove from board"),
      ]),
    card("Audit log", audit),
  );
}

/** @param {unknown} error */
function ifMissing(error) {
  if (!hasStatus(error, 404)) throw error;
}

/**
 * A read key cannot see profiles, but an entry has the name too.
 * @param {string} player @param {api.Standing | undefined} standing @param {AbortSignal} signal
 */
async function entryOf(player, standing, signal) {
  if (!standing) return undefined;
  const { board, period, segment } = standing;
  /** @type {api.EntryPage} */
  const { entries } = await get(boardRoute(board, "entries"), { player, period, segment }, signal);
  return entries[0];
}

/** @param {api.Player} profile @param {boolean} unknown */
function unranked({ banned }, unknown) {
  if (banned) return empty("Banned from every table", note("Their events are kept, and count again after an unban."));
  if (unknown)
    return empty(
      "No player has this id",
      note("They have sent no event, or were erased. Ids are exact, in case and spaces too."),
    );
  return empty("Not ranked in any table");
}

/** @param {string} player @param {api.Standing[]} seen Takes what is loaded. @param {AbortSignal} signal */
function standingsTable(player, seen, signal) {
  /** @type {Column<api.Standing>[]} */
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
    { title: "Score", class: "number score", cell: ({ score }) => exact(score) },
  ];
  return pagedTable(
    columns,
    async (cursor) => {
      /** @type {api.Page<"standings", api.Standing> | void} */
      const page = await get("/v1/players/standings", { player, cursor, limit: 10 }, signal).catch(ifMissing);
      seen.push(...(page?.standings ?? []));
      return [page?.standings ?? [], page?.next];
    },
    undefined,
    "",
  );
}

/** @param {string} player @param {string} board @param {ReturnType<typeof moderation>} act @param {AbortSignal} signal */
function historyTable(player, board, act, signal) {
  /** @type {Column<api.HistoryEvent>[]} */
  const columns = [
    { title: "Time", cell: ({ time }) => timestamp(time) },
    { title: "Score", class: "number score", cell: ({ score }) => exact(score) },
    { title: "Outcome", cell: ({ outcome }) => badge(outcome) },
    { title: "Event", cell: ({ id, source }) => eventName(id, source) },
    {
      title: "Details",
      cell: ({ tiebreak, attributes, metadata }) =>
        [tiebreak, attributes, metadata].some((part) => part !== undefined) &&
        disclosure(/** @type {api.Json} */ ({ tiebreak, attributes, metadata }), "Show"),
    },
    {
      title: "",
      class: "buttons",
      cell: (event) =>
        event.outcome !== "voided" &&
        h(
          "button",
          { class: "small danger", "aria-label": `Void ${event.id}`, onclick: () => act.void(board, event) },
          "Void",
        ),
    },
  ];
  return pagedTable(
    columns,
    async (cursor) => {
      /** @type {api.Page<"events", api.HistoryEvent>} */
      const page = await get("/v1/players/history", { player, board, cursor }, signal);
      return [page.events, page.next];
    },
    empty(`No events on ${board}`, note("Pick another board to see their events there.")),
  );
}
