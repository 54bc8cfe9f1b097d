// The rows of teams and of a league's groups.
import { h } from "../lib/dom.js";
import { exact } from "../lib/format.js";
import { links } from "../lib/links.js";
import { spelled } from "../lib/names.js";
import { rankColumn, resultColumns, scoreColumn } from "./columns.js";
import { badge, isolated, playerLink } from "./page.js";

/**
 * Each team leads to its members.
 * @param {string} board @param {api.BoardConfig} config @param {api.Table} chosen @returns {Column<api.Entry>[]}
 */
export const teamColumns = (board, config, { period, teams }) => [
  rankColumn,
  {
    title: "Team",
    class: "wide",
    cell: ({ player }) =>
      h("a", { href: links.board(board, { period, segment: `${teams}:${player}` }) }, isolated(spelled(player))),
  },
  { title: "Members", class: "number", cell: (entry) => exact(entry.members ?? 0) },
  scoreColumn(config),
];

/** @param {string} board @param {api.BoardConfig} config @returns {Column<api.Entry>[]} */
export const groupColumns = (board, config) => [
  rankColumn,
  { title: "Player", class: "wide", cell: (entry) => playerLink(entry, board) },
  ...resultColumns(config),
  { title: "Zone", cell: (entry) => badge(entry.zone ?? "") },
];
