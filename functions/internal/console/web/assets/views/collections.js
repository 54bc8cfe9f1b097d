import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { links } from "../lib/links.js";
import { empty, heading, listing, note, problem } from "../parts/page.js";

const example = `collections:
  guilds:
    fields:
      name: {type: text, match: [contains]}
      members: {type: number}`;

/** @type {View} */
export async function collectionsView({ signal }) {
  /** @type {{collections: api.Collection[]}} */
  const { collections } = await get("/v1/collections", {}, signal);
  return [
    heading("Collections"),
    collections.length > 0
      ? h("div", { class: "tiles" }, collections.map(tile))
      : h(
          "div",
          { class: "card" },
          empty(
            "No collections yet",
            note("A collection makes documents searchable: guilds, levels, items. Declare one in scorerank.yaml:"),
            listing(example),
          ),
        ),
  ];
}

/** @param {api.Collection} collection */
function tile({ name, total, config, reindex, problem: damage }) {
  return h(
    "article",
    { class: "card tile" },
    h("h2", {}, h("a", { href: links.collection(name) }, name)),
    damage ? problem(damage) : note([plural(total, "document"), reindex?.running && " · being indexed"]),
    h(
      "div",
      { class: "chips" },
      Object.keys(config.fields ?? {}).map((field) => h("span", { class: "badge" }, field)),
    ),
  );
}
