// Following the top of a table.
import { ApiError, boardRoute, get, openStream, url } from "./api.js";
import { parse } from "./json.js";
import { sleep, untilToggled } from "./timing.js";

/** Seconds between the heartbeats that a stream asks for. One that misses two in a row is dead. */
const heartbeat = 5;
const longestSilence = 2500 * heartbeat;
const readInterval = 2000;

/**
 * Follows the top of a table until the signal is aborted, and reconnects by itself.
 * @param {string} board
 * @param {api.Table & {limit: string | number}} query
 * @param {AbortSignal} signal
 * @param {(page: api.EntryPage) => void | Promise<void>} onPage
 * @param {(error: unknown) => void} onError
 */
export async function watch(board, query, signal, onPage, onError) {
  let failures = 0;
  while (!signal.aborted) {
    // A hidden tab gives up its connection.
    const spell = untilToggled(signal);
    let pause = readInterval;
    try {
      if (!document.hidden && (await mayStream(spell.signal))) {
        const stream = await openStream(url(boardRoute(board, "watch"), { ...query, heartbeat }), spell.signal);
        for await (const data of messages(stream)) {
          await onPage(/** @type {api.EntryPage} */ (parse(data)));
          failures = 0;
        }
        pause = 250; // The server ends each stream after some minutes, which is no failure.
      } else if (!document.hidden) {
        await onPage(await get(boardRoute(board, "entries"), { ...query }, spell.signal));
        failures = 0;
      }
    } catch (error) {
      pause = Math.min(15_000, 1000 * 2 ** failures++);
      if (!spell.signal.aborted) onError(error);
    }
    // The jitter keeps a restarted server from meeting all its watchers at once.
    if (!spell.signal.aborted) await sleep(pause * (0.5 + Math.random()), spell.signal);
    spell.end();
  }
}

/**
 * Over HTTP/1.1 a browser has six connections to a server for all its tabs and frames, and each stream
 * holds one. So the pages share three locks, and one that gets none reads the table again and again instead.
 * @param {AbortSignal} signal Gives the lock back.
 */
async function mayStream(signal) {
  // Firefox does not tell a frame its own protocol, but does tell it that of its files.
  const files = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
  if (files.some(({ nextHopProtocol }) => /^h[23]/.test(nextHopProtocol))) return true;
  for (const slot of [1, 2, 3]) if (await holdLock(`scorerank.stream.${slot}`, signal)) return true;
  return false;
}

/** Pages that are not secure have no locks. @param {string} name @param {AbortSignal} signal @returns {Promise<boolean>} */
function holdLock(name, signal) {
  return new Promise((answer) => {
    if (!navigator.locks) return answer(false);
    navigator.locks
      .request(name, { ifAvailable: true }, async (lock) => {
        answer(lock !== null);
        if (lock && !signal.aborted) await new Promise((release) => signal.addEventListener("abort", release));
      })
      .catch(() => answer(false));
  });
}

/**
 * Yields the data of server-sent events, but not of heartbeats. EventSource cannot send a key in a header.
 * @param {Response} response
 */
async function* messages(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  while (reader) {
    const { done, value } = await nextChunk(reader);
    if (done) return;
    const blocks = (pending + value).split("\n\n");
    pending = blocks.pop() ?? "";
    for (const block of blocks) {
      if (block.startsWith("data:")) yield block.slice("data:".length);
    }
  }
}

/** @param {ReadableStreamDefaultReader<string>} reader @returns {Promise<ReadableStreamReadResult<string>>} */
function nextChunk(reader) {
  return new Promise((resolve, reject) => {
    const lost = () => reject(new ApiError(0, "The connection was lost."));
    const timer = setTimeout(lost, longestSilence);
    reader
      .read()
      .then(resolve, lost)
      .finally(() => clearTimeout(timer));
  });
}
