import { boardRoute, get } from "../lib/api.js";
import { describe, isTemplate } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { exact, periodName, plural } from "../lib/format.js";
import { go, links } from "../lib/links.js";
import { form, input } from "../parts/forms.js";
import { empty, heading, note, problem } from "../parts/page.js";
import { paged } from "../parts/tables.js";

/** @type {View} */
export async function boardsView({ admin, signal }) {
  const name = input({ required: true, placeholder: "Board name", "aria-label": "Board name" });
  const list = await paged({
    async load(cursor) {
      /** @type {api.Page<"boards", api.Board>} */
      const page = await get("/v1/boards", { limit: 24, cursor }, signal);
      return [page.boards, page.next];
    },
    render: (/** @type {api.Board} */ board) => tile(board, signal),
    into: h("div", { class: "tiles" }),
    nothing: h(
      "div",
      { class: "card" },
      empty(
        "No boards yet",
        note("A board turns your game's score events into ranked tables."),
        admin
          ? h("a", { class: "button primary", href: links.newBoard }, "Create the first board")
          : note("Creating one needs the admin key."),
      ),
    ),
  });
  return [
    heading("Boards", {
      actions: [
        form("inline", () => go(links.board(name.value.trim())), name, h("button", {}, "Open")),
        admin && h("a", { class: "button primary", href: links.newBoard }, "New board"),
      ],
    }),
    list,
  ];
}

/** @param {api.Board} board @param {AbortSignal} signal */
function tile({ name, config }, signal) {
  const preview = h("div", { class: "preview" });
  if (isTemplate(name)) {
    fill(
      preview,
      note(`A template: any board whose name starts with “${name.slice(0, -1)}” is made by its first event.`),
    );
  } else {
    leaders(name, config, signal)
      .catch(problem)
      .then((content) => fill(preview, content));
  }
  return h(
    "article",
    { class: "card tile" },
    h("h2", {}, h("a", { href: links.board(name) }, name)),
    note(describe(config)),
    preview,
  );
}

/** @param {string} name @param {api.BoardConfig} config @param {AbortSignal} signal */
async function leaders(name, config, signal) {
  /** @type {api.EntryPage} */
  const { entries, total, period } = await get(boardRoute(name, "entries"), { limit: 3 }, signal);
  return [
    h(
      "ol",
      {},
      entries.map((entry) =>
        h(
          "li",
          { "data-rank": entry.rank },
          h("span", { class: "rank" }, h("span", {}, exact(entry.rank))),
          h("bdi", {}, entry.name || entry.player),
          h("span", { class: "number score" }, exact(entry.score, config.decimals)),
        ),
      ),
    ),
    note(`${total ? plural(total, "player") : "No scores yet"} · ${periodName(period)}`),
  ];
}
