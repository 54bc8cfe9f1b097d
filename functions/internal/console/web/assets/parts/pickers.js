// Choosing one of a board's tables. Periods turn and segments appear while the page is open, so the choices follow.
import { boardRoute, get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { localTime, periodName, periodOption, segmentName } from "../lib/format.js";
import { links } from "../lib/links.js";
import { go } from "../lib/navigation.js";
import { poll } from "../lib/timing.js";
import { field, options } from "./controls.js";
import { countdown } from "./countdown.js";
import { badge, card, facts } from "./page.js";

/**
 * @param {string} board @param {api.BoardConfig} config @param {AbortSignal} signal
 * @returns {Promise<{periods: api.Period[], segments: string[]}>}
 */
export async function tablesOf(board, config, signal) {
  /** @type {[api.Page<"periods", api.Period>, {segments: string[]}]} */
  const [{ periods }, { segments }] = await Promise.all([
    get(boardRoute(board, "periods"), {}, signal),
    config.segments?.length ? get(boardRoute(board, "segments"), {}, signal) : { segments: [] },
  ]);
  return { periods, segments };
}

/**
 * A table of teams is chosen as ":clan", which no segment can be.
 * @param {string[]} segments @param {api.Teams} [teams]
 */
export const segmentChoices = (segments, teams = {}) => [
  ["", "Everyone"],
  ...Object.keys(teams).map((name) => [`:${name}`, `Teams by ${name}`]),
  ...segments.map((value) => [value, segmentName(value)]),
];

/** @param {api.Table} table */
export const choiceOf = ({ segment, teams }) => (teams ? `:${teams}` : segment);

/** @param {string} choice @returns {api.Table} */
export const tableOf = (choice) =>
  choice.startsWith(":") ? { segment: "", teams: choice.slice(1) } : { segment: choice, teams: "" };

/** @param {Visit} visit @param {api.BoardConfig} config @param {api.Table} chosen */
export async function tablePickers({ name, admin, signal }, config, chosen) {
  const pick = (/** @type {api.Table} */ part) => go(links.board(name, { ...Object.assign(wanted, part) }));
  const wanted = { ...chosen };
  const period = h("select", { id: "period", onchange: () => pick({ period: period.value }) });
  const segment = h("select", { id: "segment", onchange: () => pick(tableOf(segment.value)) });
  const [about, tools] = [h("div", { class: "body" }), h("div")];
  let tables = await tablesOf(name, config, signal);
  let [shown, drawn] = ["", ""];

  function draw() {
    const periods = tables.periods.map((each) => ({ ...each, state: stateOf(each) }));
    // Drawing a picker again would close it under the reader's hand.
    const state = JSON.stringify([shown, periods, tables.segments]);
    if (state === drawn) return;
    drawn = state;
    const choices = periods.map((each) => [each.id, periodOption(each)]);
    fill(period, options(choices, shown));
    fill(segment, options(segmentChoices(tables.segments, config.teams), choiceOf(chosen)));
    const current = periods.find(({ id }) => id === shown);
    fill(about, periodFacts(shown, current, signal));
    const href = links.review(name, { period: shown });
    const label = current?.state === "final" ? "Rewards" : "Review";
    fill(tools, admin && isSealed(current) && h("a", { class: "button small", href }, label));
  }
  async function reload() {
    tables = await tablesOf(name, config, signal);
    draw();
  }
  // The standings say when the server cannot be reached.
  const ignore = () => {};
  poll(10_000, signal, reload, ignore);

  return {
    fields: [field("Period", period), Boolean(config.segments?.length) && field("Segment", segment)],
    about: card("Period", about, tools),
    /** Takes the id of the period that the standings show. @param {string} id */
    showing(id) {
      if (shown && shown !== id) reload().catch(ignore);
      shown = id;
      draw();
    },
  };
}

/** @param {api.Period} period */
const stateOf = ({ start, state }) => (state === "open" && Date.parse(start ?? "") > Date.now() ? "upcoming" : state);

/** @param {api.Period} [period] */
const isSealed = (period) => period?.state === "sealed" || period?.state === "final";

/** @param {string} id @param {api.Period | undefined} period @param {AbortSignal} signal */
function periodFacts(id, period, signal) {
  return facts([
    ["Showing", periodName(id)],
    ["State", period && badge(period.state)],
    ["Start", period?.start && localTime(period.start)],
    ["End", period?.end && localTime(period.end)],
    ["Time", period?.state === "open" && period.end && countdown(period.end, signal)],
    ["Revision", isSealed(period) && String(period?.revision)],
  ]);
}
