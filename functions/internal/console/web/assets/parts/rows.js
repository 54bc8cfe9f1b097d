/**
 * Returns a function that shows entries in a container. It keeps the rows that are
 * unchanged and redraws the others, so that a live update disturbs neither the
 * keyboard's focus nor a selection. A row whose score changed gets the class "changed".
 * @param {HTMLElement} container
 * @param {(entry: api.Entry) => HTMLElement} render
 */
export function liveRows(container, render) {
  /** @type {Map<string | number, {entry: api.Entry, row: HTMLElement}>} */
  let shown = new Map();

  /** Erased players have no id, so they go by their place. @param {api.Entry} entry @param {number} at */
  const keyOf = (entry, at) => entry.player || at;

  /** @param {api.Entry} entry @param {number} at */
  function rowFor(entry, at) {
    const old = shown.get(keyOf(entry, at));
    if (old && same(old.entry, entry)) return old.row;
    const row = render(entry);
    row.classList.toggle("changed", shown.size > 0 && !same(old?.entry.score, entry.score));
    row.addEventListener("animationend", () => row.classList.remove("changed"));
    return row;
  }

  return (/** @type {api.Entry[]} */ entries) => {
    const focused = [...shown].find(([, { row }]) => row.contains(document.activeElement))?.[0];
    const next = new Map(entries.map((entry, at) => [keyOf(entry, at), { entry, row: rowFor(entry, at) }]));
    for (const [player, { row }] of shown) if (next.get(player)?.row !== row) row.remove();
    [...next.values()].forEach(({ row }, at) => {
      if (container.children[at] !== row) container.insertBefore(row, container.children[at] ?? null);
    });
    shown = next;
    if (focused && !container.contains(document.activeElement)) {
      (next.get(focused)?.row ?? container).querySelector("a")?.focus({ preventScroll: true });
    }
  };
}

/** @param {unknown} a @param {unknown} b */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
