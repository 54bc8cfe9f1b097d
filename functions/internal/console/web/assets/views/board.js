import { boardRoute, url } from "../lib/api.js";
import { describe, findBoard, isTemplate, listBoards } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { download } from "../lib/download.js";
import { links } from "../lib/links.js";
import { go } from "../lib/navigation.js";
import { field, input } from "../parts/controls.js";
import { distribution } from "../parts/distribution.js";
import { form } from "../parts/forms.js";
import { empty, heading, note } from "../parts/page.js";
import { tablePickers } from "../parts/pickers.js";
import { standings } from "../parts/standings.js";
import { tiersCard } from "../parts/tiers.js";
import { boardTiles, tilesInPage } from "../parts/tiles.js";

/** @type {View} */
export async function boardView(visit) {
  const { name, query, admin, signal } = visit;
  const { config, template, problem: damage } = await findBoard(name, signal);
  if (damage) throw new Error(damage);
  const chosen = { period: query.get("period"), segment: query.get("segment"), teams: query.get("teams") };
  const settings = h("a", { class: "button", href: links.settings(name) }, "Settings");
  const about = [
    describe(config),
    template && h("span", {}, "· from ", h("a", { href: links.board(template) }, template)),
  ];
  /** @param {Child} actions */
  const title = (actions) => heading(name, { parent: ["Boards", links.boards()], about, actions });
  if (isTemplate(name)) return [title(settings), await templateBoards(name, signal)];

  const pickers = await tablePickers(visit, config, chosen);
  const spread = distribution(visit, config, chosen);
  let shown = "";
  const table = await standings(visit, config, chosen, ({ period, total }) => {
    pickers.showing((shown = period));
    spread.update(total);
  });
  await spread.ready();

  const player = input({ id: "find", type: "search", required: true, placeholder: "Part of a name" });
  return [
    title([
      admin &&
        form(
          "inline",
          () => exportTable(name, { ...chosen, period: shown }),
          h("button", { title: "Download this table as JSON Lines" }, "Export"),
        ),
      admin && config.final && h("a", { class: "button", href: links.review(name) }, "Review"),
      config.league && h("a", { class: "button", href: links.league(name, { period: chosen.period }) }, "League"),
      h("a", { class: "button", href: links.embed(name, chosen) }, "Embed"),
      settings,
    ]),
    h(
      "div",
      { class: "toolbar" },
      pickers.fields,
      form(
        "inline push",
        () => go(links.players({ name: player.value.trim(), board: name, ...chosen, teams: null })),
        field("Find a player", player),
        h("button", {}, "Find"),
      ),
    ),
    h(
      "div",
      { class: "columns" },
      table,
      h("div", { class: "stack" }, spread.element, pickers.about, !chosen.teams && tiersCard(config)),
    ),
  ];
}

/** @param {string} name @param {AbortSignal} signal */
async function templateBoards(name, signal) {
  const prefix = name.slice(0, -1);
  const board = input({ required: true, value: prefix, "aria-label": "Board name" });
  const list = await boardTiles(
    async (cursor) => {
      const { boards, next } = await listBoards({ prefix, limit: tilesInPage, cursor }, signal);
      return [boards.filter((board) => board.template === name), next];
    },
    empty("No board follows it yet", note(`The first score for a board whose name starts with “${prefix}” makes one.`)),
    signal,
  );
  return [
    h(
      "div",
      { class: "toolbar" },
      note("This is a template. It has no scores of its own: these boards take its settings."),
      form("inline push", () => go(links.board(board.value.trim())), board, h("button", {}, "Open board")),
    ),
    list,
  ];
}

/** @param {string} name @param {api.Table} chosen */
function exportTable(name, chosen) {
  const file = `${[name, chosen.period, chosen.segment, chosen.teams].filter(Boolean).join("-")}.jsonl`;
  return download(url(boardRoute(name, "export"), { ...chosen }), file);
}
