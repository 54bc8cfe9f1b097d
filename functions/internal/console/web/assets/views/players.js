import { get } from "../lib/api.js";
import { boardNames } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { exact, periodName, segmentName } from "../lib/format.js";
import { go, links } from "../lib/links.js";
import { operatorNames } from "../parts/filters.js";
import { field, form, input, select } from "../parts/forms.js";
import { empty, heading, note, playerLink, problem } from "../parts/page.js";
import { pagedTable } from "../parts/tables.js";

const matches = ["contains", "prefix", "suffix", "word_prefix", "eq"];

/** @type {View} */
export async function playersView({ query, signal }) {
  const asked = Object.fromEntries(query);
  const [boards, results] = await Promise.all([
    boardNames(signal),
    asked.name
      ? search(asked, signal).catch(problem)
      : empty("Find a player", note("Search by any part of a name, or open a player by their exact id.")),
  ]);
  const name = input({ id: "name", type: "search", value: asked.name, required: true });
  const match = select(
    { id: "match" },
    matches.map((key) => [key, operatorNames[key]]),
    asked.match,
  );
  const board = select({ id: "board" }, [["", "No board"], ...boards.map((value) => [value, value])], asked.board);
  const id = input({ id: "id", required: true });
  const submit = () =>
    go(
      links.players({
        ...(board.value === asked.board && asked),
        name: name.value,
        match: match.value,
        board: board.value,
      }),
    );
  const narrowed = [asked.period && periodName(asked.period), asked.segment && segmentName(asked.segment)]
    .filter(Boolean)
    .join(", ");
  return [
    heading("Players", { about: narrowed && `Ranks are for ${narrowed}.` }),
    h(
      "div",
      { class: "toolbar" },
      form(
        "inline",
        submit,
        field("Match", match),
        field("Name", name),
        field("With ranks on", board),
        h("button", { id: "search", class: "primary" }, "Search"),
      ),
      form("inline push", () => go(links.player(id.value)), field("Player id", id), h("button", {}, "Open")),
    ),
    h("section", { class: "card", "aria-label": "Results" }, results),
  ];
}

/** @param {Record<string, string>} asked @param {AbortSignal} signal */
function search({ name, match, board, period, segment }, signal) {
  /** @type {Column<api.PlayerHit>[]} */
  const columns = [{ title: "Player", class: "wide", cell: (hit) => playerLink(hit, board) }];
  if (board) {
    columns.push(
      {
        title: "Rank",
        class: "number",
        cell: ({ rank, player }) =>
          rank
            ? h("a", { href: links.board(board, { period, segment, around: player }) }, exact(rank))
            : h("span", { class: "muted" }, "Unranked"),
      },
      { title: "Score", class: "number score", cell: ({ score }) => score !== undefined && exact(score) },
    );
  }
  return pagedTable(
    columns,
    async (cursor) => {
      /** @type {api.Page<"hits", api.PlayerHit>} */
      const page = await get(
        "/v1/players/search",
        { [`name.${match || "contains"}`]: name, board, period, segment, cursor },
        signal,
      );
      return [page.hits, page.next];
    },
    empty(
      "No name matches",
      note("Players who are banned or have no name are not in the search. Open them by id."),
      h("a", { class: "button", href: links.player(name) }, `Try “${name}” as an id`),
    ),
    "",
  );
}
