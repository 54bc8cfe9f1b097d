import { fill, h } from "../lib/dom.js";
import { keepPlace, place } from "../lib/navigation.js";
import { form } from "./forms.js";
import { empty, note } from "./page.js";

/**
 * Makes a table that can scroll sideways. On a phone, a "stacked" one becomes a list.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {HTMLTableSectionElement} body
 */
export function table(columns, body, className = "stacked") {
  const titles = columns.map((column) =>
    column.title ? h("th", { scope: "col", class: column.class }, column.title) : h("td"),
  );
  return h("div", { class: "scroll" }, h("table", { class: className }, h("thead", {}, h("tr", {}, titles)), body));
}

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row} item
 */
export const row = (columns, item) =>
  h(
    "tr",
    {},
    columns.map((column) => h("td", { class: column.class, "data-title": column.title }, column.cell(item))),
  );

/**
 * Shows a list's first page, with a button that adds the next. Drawn again, as after an action or Back,
 * it opens as far as it had been.
 * @template Item
 * @param {object} list
 * @param {string} list.name Tells it from the view's other lists.
 * @param {(cursor: string) => Promise<[items: Item[], next: string | undefined]>} list.load
 * @param {(item: Item) => HTMLElement} list.render
 * @param {HTMLElement} list.into Takes the rendered items.
 * @param {HTMLElement} [list.frame] Holds `into`.
 * @param {Child} list.nothing
 */
export async function paged({ name, load, render, into, frame = into, nothing }) {
  const [content, footer] = [h("div"), h("div")];
  const more = h("button", { type: "submit" });
  let [cursor, pages] = ["", 0];

  async function addPage() {
    const before = into.childElementCount;
    // A search that spends its scan budget gives an empty page before the end.
    for (let tries = 0; tries < 5; tries++) {
      const [items, next = ""] = await load(cursor);
      into.append(...items.map(render));
      cursor = next;
      if (items.length > 0 || !cursor) break;
    }
    pages++;
    const found = into.childElementCount > 0;
    if (before === 0)
      fill(content, found ? frame : cursor ? empty("Nothing so far", note("There is more to search.")) : nothing);
    fill(more, found ? "Show more" : "Keep searching");
    const first = into.children[before];
    if (document.activeElement === more && first instanceof HTMLElement) {
      first.tabIndex = -1;
      first.focus({ preventScroll: true });
    }
    if (!cursor) footer.remove();
  }

  async function showMore() {
    await addPage();
    keepPlace({ pages: { ...place().pages, [name]: pages } });
  }

  const opened = place().pages?.[name] ?? 1;
  const list = h("div", {}, content, fill(footer, form("more", showMore, more)));
  do await addPage();
  while (cursor && pages < opened);
  return list;
}

/**
 * @template Row
 * @param {object} list
 * @param {string} list.name
 * @param {Column<Row>[]} list.columns
 * @param {(cursor: string) => Promise<[items: Row[], next: string | undefined]>} list.load
 * @param {Child} [list.nothing]
 * @param {string} [list.className]
 */
export function pagedTable({ name, columns, load, nothing, className }) {
  const into = h("tbody");
  const render = (/** @type {Row} */ item) => row(columns, item);
  return paged({ name, load, render, into, frame: table(columns, into, className), nothing });
}

/**
 * Cuts a page from a list that is already here.
 * @template Item
 * @param {Item[]} items @param {string} cursor @param {number} size
 * @returns {[items: Item[], next: string | undefined]}
 */
export function pageOf(items, cursor, size) {
  const end = Number(cursor) + size;
  return [items.slice(Number(cursor), end), end < items.length ? String(end) : undefined];
}
