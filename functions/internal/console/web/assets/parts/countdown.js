import { h } from "../lib/dom.js";
import { timeLeft } from "../lib/format.js";

/**
 * Counts down to a time by the reader's clock, for as long as the element is on the page.
 * @param {string} end @param {AbortSignal} signal
 */
export function countdown(end, signal) {
  const element = h("time", { class: "countdown", datetime: end, role: "timer" });
  function tick() {
    const seconds = Math.ceil((Date.parse(end) - Date.now()) / 1000);
    element.textContent = seconds > 0 ? `${timeLeft(seconds)} left` : "Ended";
    return seconds > 0;
  }
  // It is not on the page at first, as its view may still be loading.
  let shown = false;
  const timer = setInterval(() => {
    if (signal.aborted || (shown && !element.isConnected) || !tick()) clearInterval(timer);
    shown ||= element.isConnected;
  }, 1000);
  tick();
  return element;
}
