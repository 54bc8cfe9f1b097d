// The end of a period: looking over its top, ending the hold, and who has claimed.
import { boardRoute, get, ifMissing, post, url } from "../lib/api.js";
import { findBoard } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { localTime, periodName, periodOption } from "../lib/format.js";
import { links } from "../lib/links.js";
import { amend, go, refresh } from "../lib/navigation.js";
import { secondsIn } from "../lib/typing.js";
import { rankColumn, resultColumns } from "../parts/columns.js";
import { field, select } from "../parts/controls.js";
import { confirmThen } from "../parts/dialog.js";
import { historyTable } from "../parts/history.js";
import { moderation } from "../parts/moderation.js";
import { badge, card, disclosure, empty, heading, note, playerLink, problem, tierBadge } from "../parts/page.js";
import { paged, pagedTable, row, table } from "../parts/tables.js";
import { toast } from "../parts/toast.js";

/** @type {View} */
export async function reviewView({ name, query, signal }) {
  const { config } = await findBoard(name, signal);
  /** @type {api.Page<"periods", Required<api.Period>>} */
  const { periods } = await get(boardRoute(name, "periods"), { limit: 1000 }, signal);
  const ended = periods.filter(({ state }) => state === "sealed" || state === "final");
  const period = ended.find(({ id }) => id === query.get("period")) ?? (query.get("period") ? undefined : ended[0]);
  const onchange = () => go(links.review(name, { period: picker.value }));
  const choices = ended.map((each) => [each.id, periodOption(each)]);
  /** @type {HTMLSelectElement} */
  const picker = select({ id: "period", onchange }, choices, period?.id ?? query.get("period"));
  const toolbar = ended.length > 0 && h("div", { class: "toolbar" }, field("Period", picker));
  /** @param {Child} [about] @param {Child} [actions] */
  const title = (about, actions) =>
    heading(`Review of ${name}`, { parent: [name, links.board(name, { period: period?.id })], about, actions });
  if (!period) {
    const why = note("A period can be reviewed once it has ended and its grace is over.");
    return [title(), toolbar, h("div", { class: "card" }, empty("Nothing is sealed here yet", why))];
  }
  // A period that is sealed meanwhile must not take this one's place when the view is drawn again.
  amend(links.review(name, { period: period.id, player: query.get("player") }));
  if (period.state === "final")
    return [
      title([badge("final"), "This period never changes."]),
      toolbar,
      await winners(name, config, period.id, signal),
    ];

  const top = await topCard(name, config, period.id, query.get("player"), signal);
  const finish = h(
    "button",
    { id: "finalize", class: "primary", onclick: () => endHold(name, period.id, signal) },
    "End the hold",
  );
  return [
    title([badge("sealed"), holdText(config, period)], config.final && finish),
    toolbar,
    h("div", { class: "columns review" }, top.card, top.chosen && (await playerCard(name, period, top.chosen, signal))),
  ];
}

/** @param {api.BoardConfig} config @param {Required<api.Period>} period */
function holdText({ final, grace = "0" }, { end }) {
  if (!final) return "This board's periods never become final, so it pays no rewards. Its settings can change that.";
  if (final === "manual") return "On hold until you end it. Until then, a void or a ban corrects the table.";
  const until = new Date(Date.parse(end) + 1000 * (secondsIn(grace) + secondsIn(final)));
  return `On hold until ${localTime(until.toISOString())}. Until then, a void or a ban corrects the table.`;
}

/**
 * Lists the table from its top, and says whose history to show: by default, the leader's.
 * @param {string} board @param {api.BoardConfig} config @param {string} period @param {string | null} chosen @param {AbortSignal} signal
 */
async function topCard(board, config, period, chosen, signal) {
  /** @param {api.Entry} entry */
  function historyButton({ player }) {
    // Unlike a link, this keeps the reader's place in the list.
    const onclick = () => {
      amend(links.review(board, { period, player }));
      refresh();
    };
    return h("button", { class: "small", id: `review-${encodeURIComponent(player)}`, onclick }, "History");
  }
  /** @type {Column<api.Entry>[]} */
  const columns = [
    rankColumn,
    { title: "Player", class: "wide", cell: (entry) => playerLink(entry, board) },
    // In a league a player's tier here is not the one that pays, which is that in their group.
    ...resultColumns(config.league ? { ...config, tiers: undefined, final: undefined } : config),
    { title: "", class: "buttons", cell: historyButton },
  ];
  const into = h("tbody");
  const list = await paged({
    name: "top",
    into,
    frame: table(columns, into, "standings"),
    nothing: empty("Nobody is ranked in this period"),
    async load(cursor) {
      /** @type {api.EntryPage} */
      const { entries, next } = await get(boardRoute(board, "entries"), { period, cursor }, signal);
      chosen ||= entries[0]?.player;
      return [entries, next];
    },
    render: (entry) => Object.assign(row(columns, entry), { ariaCurrent: entry.player === chosen ? "true" : null }),
  });
  return { card: card("Standings", list), chosen };
}

/** @param {string} board @param {Required<api.Period>} period @param {string} player @param {AbortSignal} signal */
async function playerCard(board, period, player, signal) {
  /** @type {api.Player | undefined} */
  const found = await get("/v1/players/profile", { player }, signal).catch(ifMissing);
  const profile = found ?? { player };
  const act = moderation(profile, found !== undefined && !found.unknown, signal);
  return card("History in this period", await historyTable(player, board, act, signal, period).catch(problem), [
    playerLink(profile, board),
    profile.banned
      ? h("button", { id: "ban", onclick: act.unban }, "Unban")
      : h("button", { id: "ban", class: "danger", onclick: act.ban }, "Ban"),
  ]);
}

/** @param {string} board @param {string} period @param {AbortSignal} signal */
function endHold(board, period, signal) {
  const effect = "Its tables will never change again, even for a void or a ban, and its rewards can be claimed.";
  const body = h("p", {}, `${effect} This cannot be undone.`);
  confirmThen({ title: `Make ${periodName(period)} final?`, verb: "Make it final", danger: true, body }, async () => {
    await post(url(boardRoute(board, "finalize"), { period }));
    toast("The period is final.");
    if (!signal.aborted) refresh();
  });
}

/** @param {string} board @param {api.BoardConfig} config @param {string} period @param {AbortSignal} signal */
async function winners(board, config, period, signal) {
  /** @type {Column<api.Winner>[]} */
  const columns = [
    { ...rankColumn, title: config.league ? "Rank in group" : "Rank" },
    { title: "Player", class: "wide", cell: (winner) => playerLink(winner, board) },
    { title: "Tier", cell: ({ tier }) => tierBadge(tier) },
    { title: "Reward", cell: ({ reward }) => disclosure(reward) },
    { title: "Claim", cell: ({ claimed }) => badge(claimed ? "claimed" : "not claimed") },
  ];
  const list = await pagedTable({
    name: "winners",
    columns,
    async load(cursor) {
      /** @type {api.Page<"winners", api.Winner>} */
      const page = await get(boardRoute(board, "winners"), { period, cursor }, signal);
      return [page.winners, page.next];
    },
    nothing: empty("Nobody won a reward", note("Only the tiers that had one when the period became final pay.")),
  });
  return card("Rewards", list, h("button", { class: "small", id: "again", onclick: refresh }, "Refresh"));
}
