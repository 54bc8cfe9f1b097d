import { fill, h } from "../lib/dom.js";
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
 * Shows a list's first page, with a button that adds the next.
 * @template Item
 * @param {object} list
 * @param {(cursor: string) => Promise<[items: Item[], next: string | undefined]>} list.load
 * @param {(item: Item) => HTMLElement} list.render
 * @param {HTMLElement} list.into Takes the rendered items.
 * @param {HTMLElement} [list.frame] Holds `into`.
 * @param {Child} list.nothing
 */
export async function paged({ load, render, into, frame = into, nothing }) {
  const [content, footer] = [h("div"), h("div")];
  const more = h("button", { type: "submit" });
  let cursor = "";

  async function addPage() {
    const before = into.childElementCount;
    // A search that spends its scan budget gives an empty page before the end.
    for (let tries = 0; tries < 5; tries++) {
      const [items, next = ""] = await load(cursor);
      into.append(...items.map(render));
      cursor = next;
      if (items.length > 0 || !cursor) break;
    }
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

  const list = h("div", {}, content, fill(footer, form("more", addPage, more)));
  await addPage();
  return list;
}

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {(cursor: string) => Promise<[items: Row[], next: string | undefined]>} load
 * @param {Child} nothing
 * @param {string} [className]
 */
export function pagedTable(columns, load, nothing, className) {
  const into = h("tbody");
  return paged({ load, render: (item) => row(columns, item), into, frame: table(columns, into, className), nothing });
}
