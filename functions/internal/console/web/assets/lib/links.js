// The address of each view, and moving between them.
import { url } from "./api.js";

export const links = {
  /** @param {string} name @param {api.Query} [query] */
  board: (name, query) => url(`/console/boards/${encodeURIComponent(name)}`, query),
  /** @param {string} name */
  settings: (name) => `${links.board(name)}/settings`,
  /** @param {string} name @param {api.Query} [query] */
  embed: (name, query) => url(`${links.board(name)}/embed`, query),
  newBoard: "/console/new-board",
  /** @param {api.Query} [query] */
  players: (query) => url("/console/players", query),
  /** An id is any text, so it cannot go in the path. @param {string} id @param {string} [board] */
  player: (id, board) => url("/console/player", { id, board }),
  collections: "/console/collections",
  /** @param {string} name @param {api.Query} [query] */
  collection: (name, query) => url(`/console/collections/${encodeURIComponent(name)}`, query),
  health: "/console/health",
  letters: "/console/dead-letters",
  /** @param {string} id */
  letter: (id) => `/console/dead-letters/${encodeURIComponent(id)}`,
  audit: "/console/audit",
};

/** @param {string} address */
export function go(address) {
  if (address !== location.pathname + location.search) history.pushState(null, "", address);
  refresh();
}

/** Draws the current view again, from fresh data. */
export function refresh() {
  dispatchEvent(new Event("scorerank:visit"));
}
