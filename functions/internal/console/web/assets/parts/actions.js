import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { exact } from "../lib/format.js";
import { links } from "../lib/links.js";
import { badge, empty, note, playerLink, timestamp } from "./page.js";
import { pagedTable } from "./tables.js";

/** Lists the audit log: everyone's, or one player's. @param {AbortSignal} signal @param {string} [player] */
export function auditLog(signal, player) {
  /** @type {Column<api.Action>[]} */
  const columns = [
    { title: "Action", cell: ({ action }) => h("strong", { class: "verb" }, action) },
    {
      title: "Player",
      cell: ({ player, board }) => (player ? playerLink({ player }, board) : h("span", { class: "muted" }, "Erased")),
    },
    { title: "Board", cell: ({ board }) => board && h("a", { href: links.board(board) }, board) },
    { title: "Event", cell: ({ source, event }) => event && eventName(event, source) },
    { title: "Time", cell: ({ time }) => timestamp(time) },
    { title: "Records", class: "number", cell: ({ records }) => exact(records) },
    { title: "State", cell: ({ done }) => badge(done ? "done" : "running") },
  ];
  return pagedTable(
    columns.filter(({ title }) => !player || title !== "Player"),
    async (cursor) => {
      /** @type {api.Page<"actions", api.Action>} */
      const page = await get("/v1/actions", { player, cursor }, signal);
      return [page.actions, page.next];
    },
    empty("No moderation yet", note("Each void, remove, rename, ban, unban and erase is recorded here.")),
  );
}

/** @param {string} id @param {string} [source] */
export const eventName = (id, source) =>
  h("span", { class: "event" }, h("bdi", {}, id), h("bdi", { class: "id" }, source));
