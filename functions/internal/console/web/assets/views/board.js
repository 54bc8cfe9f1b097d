import { boardRoute, get, request, url } from "../lib/api.js";
import { boardConfig, describe, isTemplate } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { localTime, periodName, segmentName } from "../lib/format.js";
import { go, links, refresh } from "../lib/links.js";
import { poll } from "../lib/live.js";
import { field, form, input, select } from "../parts/forms.js";
import { badge, card, empty, facts, heading, note, problem } from "../parts/page.js";
import { plot } from "../parts/plot.js";
import { standings } from "../parts/standings.js";

/** @type {View} */
export async function boardView(visit) {
  const { name, query, admin, signal } = visit;
  const config = await boardConfig(visit);
  const chosen = { period: query.get("period"), segment: query.get("segment") };
  const settings = h("a", { class: "button", href: links.settings(name) }, "Settings");
  /** @param {Child} actions */
  const title = (actions) => heading(name, { parent: ["Boards", "/"], about: describe(config), actions });
  if (isTemplate(name)) return [title(settings), template(name)];

  /** @type {[api.Page<"periods", api.Period>, {segments: string[]}]} */
  const [{ periods }, { segments }] = await Promise.all([
    get(boardRoute(name, "periods"), {}, signal),
    get(boardRoute(name, "segments"), {}, signal),
  ]);
  const spread = distribution(visit, config, chosen);
  const about = h("div", { class: "body" });
  let shown = "";
  const table = await standings(visit, config, chosen, ({ period, total }) => {
    // A new day or week has begun, which the picker lacks.
    if (shown && shown !== period) refresh();
    shown = period;
    fill(
      about,
      periodFacts(
        period,
        periods.find(({ id }) => id === period),
      ),
    );
    spread.update(total);
  });
  await spread.ready();

  const period = select(
    { id: "period", onchange: () => go(links.board(name, { ...chosen, period: period.value })) },
    periods.map(({ id, state }) => [id, state === "open" ? periodName(id) : `${id} (${state})`]),
    shown,
  );
  const segment = select(
    { id: "segment", onchange: () => go(links.board(name, { ...chosen, segment: segment.value })) },
    [["", "Everyone"], ...segments.map((value) => [value, segmentName(value)])],
    chosen.segment,
  );
  const player = input({ id: "find", type: "search", required: true, placeholder: "Part of a name" });
  return [
    title([
      admin &&
        form(
          "inline",
          () => download(name, { ...chosen, period: shown }),
          h("button", { title: "Download this table as JSON Lines" }, "Export"),
        ),
      h("a", { class: "button", href: links.embed(name, chosen) }, "Embed"),
      settings,
    ]),
    h(
      "div",
      { class: "toolbar" },
      field("Period", period),
      Boolean(config.segments?.length) && field("Segment", segment),
      form(
        "inline push",
        () => go(links.players({ name: player.value, board: name, ...chosen })),
        field("Find a player", player),
        h("button", {}, "Find"),
      ),
    ),
    h("div", { class: "columns" }, table, h("div", { class: "stack" }, spread.element, card("Period", about))),
  ];
}

/** @param {string} id @param {api.Period} [period] */
function periodFacts(id, period) {
  const upcoming = period?.start && Date.parse(period.start) > Date.now();
  return facts([
    ["Showing", periodName(id)],
    ["State", period && badge(upcoming ? "upcoming" : period.state)],
    ["Start", period?.start && localTime(period.start)],
    ["End", period?.end && localTime(period.end)],
    ["Revision", period?.state === "sealed" && String(period.revision)],
  ]);
}

/**
 * Plots a table. The plot costs more reads than a page, so it follows at a distance.
 * @param {Visit} visit @param {api.BoardConfig} config @param {api.Table} chosen
 */
function distribution({ name, signal }, config, chosen) {
  const body = h("div", { class: "body" });
  let [stale, plotted] = [false, 0];
  const fail = (/** @type {unknown} */ error) => void fill(body, problem(error));
  async function draw() {
    stale = false;
    /** @type {api.Distribution} */
    const spread = await get(boardRoute(name, "distribution"), { ...chosen }, signal);
    plotted = spread.total;
    fill(
      body,
      plotted < 2
        ? note("The plot appears once two players have scores.")
        : plot(spread, config.decimals ?? 0, (from) => go(links.board(name, { ...chosen, from }))),
    );
  }
  let drawn = draw().catch(fail);
  poll(15_000, signal, async () => (stale && !body.matches(":hover, :focus-within") ? draw() : undefined), fail);
  return {
    element: card("Distribution", body),
    ready: () => drawn,
    /** @param {number} total */
    update(total) {
      stale = true;
      drawn = drawn.then(() => (plotted < 2 && total >= 2 ? draw() : undefined)).catch(fail);
    },
  };
}

/** @param {string} name */
function template(name) {
  const board = input({ required: true, value: name.slice(0, -1), "aria-label": "Board name" });
  return h(
    "div",
    { class: "card" },
    empty(
      "This is a template",
      note("It has no scores of its own. Each board whose name matches it takes its settings."),
      form("inline", () => go(links.board(board.value)), board, h("button", {}, "Open board")),
    ),
  );
}

/** A plain link cannot carry the key, so the file is fetched first. @param {string} name @param {api.Table} chosen */
async function download(name, chosen) {
  const response = await request("GET", url(boardRoute(name, "export"), { ...chosen }));
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: `${[name, chosen.period, chosen.segment].filter(Boolean).join("-")}.jsonl` }).click();
  URL.revokeObjectURL(href);
}
