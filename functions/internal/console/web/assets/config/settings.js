// The settings of a board, as the form shows them. To add one, add a line to its section.
import { operators } from "../lib/catalog.js";
import { access } from "./access.js";
import { bound, choice, clock, commaList, limit, span, ticks, whole, zone } from "./kinds.js";
import { league, teams } from "./leagues.js";
import { schedules } from "./schedules.js";
import { seasons } from "./seasons.js";
import { final, tiebreaks, tiers } from "./tournaments.js";

const periods = { all: "All time", daily: "Daily", weekly: "Weekly", monthly: "Monthly", yearly: "Yearly" };
const rankings = { competition: "Competition: 1 2 2 4", dense: "Dense: 1 2 2 3", ordinal: "Ordinal: 1 2 3 4" };

/** @type {Record<string, Setting[]>} */
export const settings = {
  Scores: [
    { name: "operator", label: "A player's score is their", kind: choice(operators), fixed: true },
    {
      name: "order",
      label: "Order",
      kind: choice({ desc: "Highest first", asc: "Lowest first, as for lap times" }),
      fixed: true,
    },
    { name: "decimals", label: "Decimals", kind: whole(0, 9), fixed: true, hint: "A score with more is rejected." },
    {
      name: "score_type",
      label: "Size of scores",
      kind: choice({ "": "Ordinary", scientific: "Very large, such as 1.5e300" }),
      fixed: true,
    },
    { name: "display", label: "Show scores as", kind: choice({ "": "Numbers", duration: "Durations: 1:21.072" }) },
    { name: "min", label: "Lowest score of one event", kind: bound },
    { name: "max", label: "Highest score of one event", kind: bound },
  ],
  Ties: [
    { name: "ranking", label: "Ranking", kind: choice(rankings), fixed: true },
    {
      name: "tiebreak",
      label: "Tiebreak",
      kind: choice({ none: "None", asc: "Lowest first", desc: "Highest first" }),
      fixed: true,
      hint: "A second number, compared after the score.",
    },
    {
      name: "tie_order",
      label: "Listed first in a tie",
      kind: choice({ earliest: "Earliest to the score", latest: "Latest to the score" }),
      fixed: true,
    },
    { name: "tiebreaks", label: "Named tiebreaks", kind: tiebreaks, fixed: true },
  ],
  "Periods and segments": [
    { name: "periods", label: "Periods", kind: ticks(periods, ["all"]), fixed: true },
    { name: "timezone", label: "Time zone", kind: zone, fixed: true },
    { name: "reset", label: "Periods turn at", kind: clock, fixed: true },
    { name: "grace", label: "Grace", kind: span("10 minutes"), hint: "How long an ended period takes events." },
    {
      name: "segments",
      label: "Segments",
      kind: commaList("None"),
      fixed: true,
      hint: "Attributes, such as country, whose values each get a table.",
    },
    { name: "schedules", label: "Recurring cups", kind: schedules, fixed: true },
    { name: "seasons", label: "Seasons", kind: seasons },
  ],
  "Attempts and rewards": [
    {
      name: "attempts",
      label: "Attempts",
      kind: limit(100),
      fixed: true,
      hint: "Only this many of a player's first scores count in each period.",
    },
    { name: "tiers", label: "Tiers", kind: tiers },
    { name: "final", label: "A sealed period becomes final", kind: final, hint: "A final period never changes." },
  ],
  "Teams and league": [
    { name: "teams", label: "Teams", kind: teams, fixed: true },
    {
      name: "follows",
      label: "Segments that follow the player",
      kind: commaList("None"),
      fixed: true,
      hint: "A player who changes value takes their whole score along.",
    },
    { name: "league", label: "League", kind: league, fixed: true },
  ],
  "Game clients": [{ name: "access", label: "Access", kind: access }],
  Storage: [
    {
      name: "history",
      label: "Keep events for",
      kind: span("For good"),
      hint: "Such as 90 days. Scores must then carry a time, and older ones cannot be voided.",
    },
    {
      name: "retention",
      label: "Keep sealed periods for",
      kind: span("For good"),
      hint: "Such as 1 year. Older periods are deleted for good.",
    },
    { name: "shards", label: "Shards", kind: whole(1, 64), hint: "Write lanes, for a very busy board." },
  ],
};
