import { ApiError, boardRoute, request, url } from "./api.js";
import { parse } from "./json.js";

/** Waits, or returns early once the signal is aborted. @param {number} milliseconds @param {AbortSignal} signal */
export function sleep(milliseconds, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve(undefined);
    };
    const timer = setTimeout(wake, milliseconds);
    signal.addEventListener("abort", wake);
  });
}

/**
 * Repeats a job while the tab is visible, starting after one interval.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} job
 * @param {(error: unknown) => void} onError
 */
export async function poll(milliseconds, signal, job, onError) {
  while (!signal.aborted) {
    await sleep(milliseconds, signal);
    if (!signal.aborted && !document.hidden) await job().catch((error) => signal.aborted || onError(error));
  }
}

/**
 * Follows the top of a table until the signal is aborted, and reconnects by itself.
 * @param {string} board
 * @param {api.Query} query
 * @param {AbortSignal} signal
 * @param {(page: api.EntryPage) => void} onPage
 * @param {(error: unknown) => void} onError
 */
export async function watch(board, query, signal, onPage, onError) {
  let failures = 0;
  while (!signal.aborted) {
    // A browser opens only six HTTP/1.1 connections to a host, so hidden tabs give theirs up.
    const connection = new AbortController();
    const either = AbortSignal.any([signal, connection.signal]);
    document.addEventListener("visibilitychange", () => connection.abort(), { signal: either });
    try {
      if (!document.hidden) {
        for await (const data of events(
          await request("GET", url(boardRoute(board, "watch"), query), { signal: either }),
        )) {
          failures = 0;
          onPage(/** @type {api.EntryPage} */ (parse(data)));
        }
      }
    } catch (error) {
      failures++;
      if (!either.aborted) onError(error instanceof TypeError ? new ApiError(0, "The connection was lost.") : error);
    }
    // The jitter keeps a restarted server from meeting all its watchers at once.
    if (!either.aborted) await sleep(Math.min(20_000, 500 * 2 ** failures) * (0.5 + Math.random()), either);
    connection.abort();
  }
}

/**
 * Yields the data of server-sent events. EventSource cannot send a key in a header.
 * @param {Response} response
 */
async function* events(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  while (reader) {
    const { done, value } = await reader.read();
    if (done) return;
    const blocks = (pending + value).split("\n\n");
    pending = blocks.pop() ?? "";
    for (const block of blocks) {
      const lines = block.split("\n").filter((line) => line.startsWith("data:"));
      if (lines.length > 0) yield lines.map((line) => line.slice("data:".length)).join("\n");
    }
  }
}
