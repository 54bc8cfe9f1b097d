// Following a player's group in a league.
import { boardRoute, get } from "./api.js";
import { poll } from "./timing.js";

const readInterval = 3000;

/**
 * Is to a group what watch is to a table. A group longer than the limit is cut to the rows around the player.
 * @param {string} board
 * @param {{period?: string, player: string, limit: string}} query
 * @param {AbortSignal} signal
 * @param {(page: api.EntryPage & {seat: string}) => Promise<void>} onPage
 * @param {(error: unknown) => void} onError
 */
export async function watchGroup(board, { period, player, limit }, signal, onPage, onError) {
  async function read() {
    /** @type {api.Group} */
    const group = await get(boardRoute(board, "group"), { period, player }, signal);
    const [rows, total] = [Number(limit) || 10, group.entries.length];
    const at = group.entries.findIndex((entry) => entry.player === player);
    const first = Math.max(0, Math.min(at - Math.floor((rows - 1) / 2), total - rows));
    const seat = group.pending ? "waiting for a group" : group.division;
    await onPage({
      period: group.period,
      end: group.end,
      entries: group.entries.slice(first, first + rows),
      total,
      seat,
    });
  }
  await read().catch(onError);
  await poll(readInterval, signal, read, onError);
}
