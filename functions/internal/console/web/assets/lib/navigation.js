// Moving between views. Each entry of the browser's history keeps the reader's place in its view.

/** @typedef {{scroll?: number, pages?: Record<string, number>}} Place `pages` is how far each list was opened. */

/** @returns {Place} */
export const place = () => history.state ?? {};

/** @param {Place} part */
export const keepPlace = (part) => history.replaceState({ ...place(), ...part }, "");

/** @param {string} address */
export function go(address) {
  keepPlace({ scroll: scrollY });
  if (address !== location.pathname + location.search) history.pushState(null, "", address);
  else keepPlace({ scroll: undefined });
  dispatchEvent(new Event("scorerank:visit"));
}

/** Draws the current view again, from fresh data and at the same place. */
export function refresh() {
  keepPlace({ scroll: scrollY });
  dispatchEvent(new Event("scorerank:visit"));
}

/** Makes the address say what the view already shows. @param {string} address */
export const amend = (address) => history.replaceState(history.state, "", address);
