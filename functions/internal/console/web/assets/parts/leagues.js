// The rows of teams and of a league's groups.
import { h } from "../lib/dom.js";
import { exact, scoreText } from "../lib/format.js";
import { links } from "../lib/links.js";
import { spelled } from "../lib/names.js";
import { badge, isolated, playerLink } from "./page.js";

/** @type {Column<api.Entry>} */
const rank = { title: "Rank", class: "rank", cell: (entry) => h("span", {}, exact(entry.rank)) };

/** @param {api.BoardConfig} config @returns {Column<api.Entry>} */
const score = (config) => ({ title: "Score", class: "number score", cell: (entry) => scoreText(entry.score, config) });

/**
 * Each team leads to its members.
 * @param {string} board @param {api.BoardConfig} config @param {api.Table} chosen @returns {Column<api.Entry>[]}
 */
export const teamColumns = (board, config, { period, teams }) => [
  rank,
  {
    title: "Team",
    class: "wide",
    cell: ({ player }) =>
      h("a", { href: links.board(board, { period, segment: `${teams}:${player}` }) }, isolated(spelled(player))),
  },
  { title: "Members", class: "number", cell: (entry) => exact(entry.members ?? 0) },
  score(config),
];

/** @param {string} board @param {api.BoardConfig} config @returns {Column<api.Entry>[]} */
export const groupColumns = (board, config) => [
  rank,
  { title: "Player", class: "wide", cell: (entry) => (entry.player ? playerLink(entry, board) : "Erased") },
  score(config),
  { title: "Zone", cell: (entry) => badge(entry.zone ?? "") },
];
