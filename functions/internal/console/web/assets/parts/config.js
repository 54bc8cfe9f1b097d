// The form for a board's config.
import { operators } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { digits } from "../lib/json.js";
import { check, field, input, select } from "./forms.js";
import { card } from "./page.js";

const periodKinds = { all: "All time", daily: "Daily", weekly: "Weekly", monthly: "Monthly", yearly: "Yearly" };

/**
 * @param {api.BoardConfig} config
 * @param {boolean} live Whether the board exists, which fixes what its entries depend on.
 * @returns {{element: Child, read: () => api.BoardConfig}}
 */
export function configForm(config, live) {
  /** @param {"operator" | "order" | "ranking" | "tiebreak" | "tie_order"} name @param {Record<string, string>} choices */
  const choice = (name, choices) => select({ name, disabled: live }, Object.entries(choices), config[name]);
  const controls = {
    operator: choice("operator", operators),
    order: choice("order", { desc: "Highest first", asc: "Lowest first, as for lap times" }),
    ranking: choice("ranking", {
      competition: "Competition: 1 2 2 4",
      dense: "Dense: 1 2 2 3",
      ordinal: "Ordinal: 1 2 3 4",
    }),
    tiebreak: choice("tiebreak", { none: "None", asc: "Lowest first", desc: "Highest first" }),
    tie_order: choice("tie_order", { earliest: "Earliest to the score", latest: "Latest to the score" }),
    min: input({ name: "min", value: digits(config.min ?? ""), placeholder: "No limit" }),
    max: input({ name: "max", value: digits(config.max ?? ""), placeholder: "No limit" }),
    timezone: input({ name: "timezone", value: config.timezone, placeholder: "UTC", list: "zones", disabled: live }),
    reset: input({ name: "reset", type: "time", value: config.reset ?? "00:00", disabled: live }),
    grace: input({ name: "grace", value: config.grace, placeholder: "10m" }),
    history: input({ name: "history", value: config.history, placeholder: "For good" }),
    retention: input({ name: "retention", value: config.retention, placeholder: "For good" }),
  };
  const decimals = input({
    name: "decimals",
    type: "number",
    min: 0,
    max: 9,
    value: config.decimals ?? 0,
    disabled: live,
  });
  const shards = input({ name: "shards", type: "number", min: 1, value: config.shards ?? 1 });
  const segments = input({
    name: "segments",
    value: config.segments?.join(", "),
    placeholder: live ? "None" : "country, platform",
    disabled: live,
  });
  const periods = Object.entries(periodKinds).map(([value, label]) => ({
    label,
    box: input({
      type: "checkbox",
      name: "periods",
      value,
      checked: (config.periods ?? ["all"]).includes(value),
      disabled: live,
    }),
  }));
  const seasons = seasonList(config.seasons ?? []);

  /** @param {Child[]} fields */
  const grid = (...fields) => h("div", { class: "fields body" }, fields);
  return {
    element: [
      card(
        "Scores",
        grid(
          field("A player's score is their", controls.operator),
          field("Order", controls.order),
          field("Decimals", decimals, "A score with more is rejected."),
          field("Lowest score of one event", controls.min),
          field("Highest score of one event", controls.max),
        ),
      ),
      card(
        "Ties",
        grid(
          field("Ranking", controls.ranking),
          field("Tiebreak", controls.tiebreak, "A second number, compared after the score."),
          field("Listed first in a tie", controls.tie_order),
        ),
      ),
      card(
        "Periods and segments",
        grid(
          h(
            "fieldset",
            { class: "full" },
            h("legend", {}, "Periods"),
            h(
              "div",
              { class: "checks" },
              periods.map(({ label, box }) => check(label, box)),
            ),
          ),
          field("Time zone", controls.timezone),
          field("Periods turn at", controls.reset),
          field("Grace", controls.grace, "How long an ended period takes events."),
          field("Segments", segments, "Each value of these attributes gets a table."),
          seasons.element,
          h(
            "datalist",
            { id: "zones" },
            Intl.supportedValuesOf("timeZone").map((value) => h("option", { value })),
          ),
        ),
      ),
      card(
        "Storage",
        grid(
          field("Keep events for", controls.history, "Such as 90d. Older events cannot be voided."),
          field("Keep sealed periods for", controls.retention, "Such as 365d. Older periods are deleted."),
          field("Shards", shards, "Write lanes, for a very busy board."),
        ),
      ),
    ],
    read: () => ({
      ...Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value.trim() || undefined])),
      decimals: Number(decimals.value),
      shards: Number(shards.value),
      // A live board's lists go back as they came: their order matters, and the form does not show it.
      periods: live ? config.periods : periods.filter(({ box }) => box.checked).map(({ box }) => box.value),
      segments: live
        ? config.segments
        : segments.value
            .split(",")
            .map((name) => name.trim())
            .filter(Boolean),
      seasons: seasons.read(),
    }),
  };
}

/** @param {api.Season[]} initial */
function seasonList(initial) {
  /** @type {Set<() => api.Season>} */
  const readers = new Set();
  const add = h(
    "button",
    { type: "button", id: "add-season", class: "small", onclick: () => append({}).focus() },
    "Add a season",
  );
  const element = h("fieldset", { class: "full" }, h("legend", {}, "Seasons"), add);

  /** @param {Partial<api.Season>} season */
  function append(season) {
    const id = input({ name: "season-id", value: season.id, required: true, placeholder: "spring-cup" });
    const start = input({ name: "season-start", value: season.start, required: true, placeholder: "2027-03-01" });
    const end = input({ name: "season-end", value: season.end, required: true, placeholder: "2027-06-01T18:00:00Z" });
    const read = () => ({ id: id.value, start: start.value, end: end.value });
    const drop = () => {
      readers.delete(read);
      row.remove();
      add.focus();
    };
    const row = h(
      "div",
      { class: "season" },
      field("Id", id),
      field("Start", start),
      field("End", end),
      h("button", { type: "button", onclick: drop }, "Drop"),
    );
    readers.add(read);
    add.before(row);
    return id;
  }
  initial.forEach(append);
  return { element, read: () => [...readers].map((read) => read()) };
}
