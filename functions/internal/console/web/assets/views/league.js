import { boardRoute, get, ifMissing } from "../lib/api.js";
import { findBoard } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { exact, periodOption } from "../lib/format.js";
import { links } from "../lib/links.js";
import { spelled } from "../lib/names.js";
import { go } from "../lib/navigation.js";
import { poll } from "../lib/timing.js";
import { field, input, select } from "../parts/controls.js";
import { form } from "../parts/forms.js";
import { groupColumns } from "../parts/leagues.js";
import { liveControls } from "../parts/live.js";
import { card, caution, empty, heading, isolated, note } from "../parts/page.js";
import { liveRows } from "../parts/rows.js";
import { row, table } from "../parts/tables.js";

/** Shows a league's divisions, and the group of one player: by default, the leader. @type {View} */
export async function leagueView({ name, query, signal }) {
  const { config } = await findBoard(name, signal);
  const asked = query.get("period");
  /** @type {[api.Page<"periods", api.Period>, {period: string, divisions: api.Division[]}, api.EntryPage]} */
  const [{ periods }, { period, divisions }, top] = await Promise.all([
    get(boardRoute(name, "periods"), {}, signal),
    get(boardRoute(name, "divisions"), { period: asked }, signal),
    get(boardRoute(name, "entries"), { period: asked, limit: 1 }, signal),
  ]);
  const player = query.get("player") ?? top.entries[0]?.player ?? "";
  const choices = periods.map((each) => [each.id, periodOption(each)]);
  const onchange = () => go(links.league(name, { period: picker.value, player: query.get("player") }));
  /** @type {HTMLSelectElement} */
  const picker = select({ id: "period", onchange }, choices, period);
  const id = input({ id: "seated", required: true, placeholder: "Their exact id", value: query.get("player") ?? "" });
  const { size, promote = 0, relegate = 0 } = config.league ?? {};
  return [
    heading(`League of ${name}`, {
      parent: [name, links.board(name, { period: asked })],
      about: `Groups of ${size}, of which ${promote} go up and ${relegate} go down.`,
    }),
    h(
      "div",
      { class: "toolbar" },
      field("Period", picker),
      form(
        "inline push",
        () => go(links.league(name, { period: asked, player: id.value })),
        field("A player's group", id),
        h("button", {}, "Show"),
      ),
    ),
    h("div", { class: "columns" }, await groupCard(name, config, period, player, signal), divisionsCard(divisions)),
  ];
}

/** @param {api.Division[]} divisions */
function divisionsCard(divisions) {
  /** @type {Column<api.Division>[]} */
  const columns = [
    { title: "Division", class: "wide", cell: ({ name }) => isolated(name) },
    { title: "Players", class: "number", cell: ({ seats }) => exact(seats) },
    { title: "Groups", class: "number", cell: ({ groups }) => exact(groups) },
  ];
  const rows = divisions.toReversed().map((division) => row(columns, division));
  return card("Divisions", table(columns, h("tbody", {}, rows), ""));
}

/** @param {string} board @param {api.BoardConfig} config @param {string} period @param {string} player @param {AbortSignal} signal */
async function groupCard(board, config, period, player, signal) {
  if (!player) return card("Group", empty("No seats yet", note("A player's first score in a period takes one.")));
  const columns = groupColumns(board, config);
  const [body, about] = [h("tbody"), h("div", { class: "body", id: "seat" })];
  const frame = table(columns, body, "standings");
  const showRows = liveRows(body, (entry) => {
    const element = row(columns, entry);
    if (entry.player === player) element.ariaCurrent = "true";
    return element;
  });
  async function draw() {
    /** @type {api.Group | undefined} */
    const group = await get(boardRoute(board, "group"), { period, player }, signal).catch(ifMissing);
    showRows(group?.entries ?? []);
    frame.hidden = !group;
    if (!group) fill(about, note(["“", isolated(spelled(player)), "” is not ranked in this period."]));
    else if (group.pending) fill(about, caution("The seat is pending until the period before is sealed."));
    else fill(about, note([h("strong", {}, isolated(group.division)), " · group ", isolated(group.group)]));
  }
  await draw();
  const controls = liveControls(signal, frame, (running, onLive, onError) =>
    poll(3000, running, () => draw().then(onLive), onError),
  );
  return card("Group", [about, frame], controls);
}
