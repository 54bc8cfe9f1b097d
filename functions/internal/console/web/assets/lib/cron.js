// The cron lines that a person can choose without knowing cron. The server reads all others.

/** @typedef {{every: string, day: string, time: string}} Moment `day` is a weekday's name, a day of the month, or "*". */

export const weekdays = {
  MON: "Monday",
  TUE: "Tuesday",
  WED: "Wednesday",
  THU: "Thursday",
  FRI: "Friday",
  SAT: "Saturday",
  SUN: "Sunday",
};

/** Every month has these. */
export const monthDays = {
  ...Object.fromEntries(Array.from({ length: 28 }, (_, i) => [i + 1, `Day ${i + 1}`])),
  L: "The last day",
};

/** @param {Moment} moment */
export function writeCron({ every, day, time }) {
  const [hour, minute] = time.split(":").map(Number);
  if (every === "hour") return "0 * * * *";
  return `${minute} ${hour} ${every === "month" ? day : "*"} * ${every === "week" ? day : "*"}`;
}

/** Returns nothing for a line that writeCron would not write. @param {string} line @returns {Moment | undefined} */
export function readCron(line) {
  const [minute, hour = "", date, , weekday] = line.split(" ");
  const every = hour === "*" ? "hour" : weekday in weekdays ? "week" : date in monthDays ? "month" : "day";
  const time = every === "hour" ? "00:00" : `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  const moment = { every, day: every === "week" ? weekday : date, time };
  return writeCron(moment) === line ? moment : undefined;
}
