import { hasStatus, messageOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";

/**
 * Shows whether updates arrive, with a button that holds the rows still.
 * @param {AbortSignal} signal
 * @param {HTMLElement} rows Dimmed while they may be out of date.
 * @param {(running: AbortSignal, onLive: () => void, onError: (error: unknown) => void) => void} follow
 */
export function liveControls(signal, rows, follow) {
  const state = h("span", { id: "live", role: "status" });
  const toggle = h("button", { id: "pause", class: "small", onclick: () => (pause.signal.aborted ? start() : stop()) });
  let pause = new AbortController();
  /** @param {string} text @param {string} tone */
  function say(text, tone, detail = "") {
    rows.classList.toggle("stale", tone === "warn");
    if (state.textContent !== text)
      Object.assign(state, { textContent: text, className: `pulse ${tone}`, title: detail });
  }
  function start() {
    pause = new AbortController();
    fill(toggle, "Pause");
    say(state.textContent ? "Connecting…" : "Live", state.textContent ? "" : "good");
    follow(
      AbortSignal.any([signal, pause.signal]),
      () => say("Live", "good"),
      (error) => say(hasStatus(error, 403, 404) ? messageOf(error) : "Reconnecting…", "warn", messageOf(error)),
    );
  }
  function stop() {
    pause.abort();
    fill(toggle, "Resume");
    say("Paused", "");
  }
  start();
  return [state, toggle];
}
