/** Waits, or returns early once the signal is aborted. @param {number} milliseconds @param {AbortSignal} [signal] */
export function sleep(milliseconds, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve(undefined);
    };
    const timer = setTimeout(wake, milliseconds);
    signal?.addEventListener("abort", wake);
  });
}

/** Returns a signal that aborts when the tab is next hidden or shown, or with another. @param {AbortSignal} signal */
export function untilToggled(signal) {
  const ended = new AbortController();
  const either = AbortSignal.any([signal, ended.signal]);
  document.addEventListener("visibilitychange", () => ended.abort(), { signal: either });
  return { signal: either, end: () => ended.abort() };
}

/**
 * Repeats a job while the tab is visible: after each interval, and when the tab comes back.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} job
 * @param {(error: unknown) => void} onError
 */
export async function poll(milliseconds, signal, job, onError) {
  while (!signal.aborted) {
    const spell = untilToggled(signal);
    await sleep(milliseconds, spell.signal);
    spell.end();
    if (!signal.aborted && !document.hidden) await job().catch((error) => signal.aborted || onError(error));
  }
}
