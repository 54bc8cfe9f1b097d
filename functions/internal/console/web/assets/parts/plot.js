import { fill, h, svg } from "../lib/dom.js";
import { clockTime, exact, isScientific, scoreText } from "../lib/format.js";
import { digits } from "../lib/json.js";
import { facts } from "./page.js";

const [width, height, top, right, bottom] = [340, 230, 24, 326, 190];

/**
 * Plots score against position. The pointer or the arrow keys pick a point.
 * @param {api.Distribution} distribution It has two points or more.
 * @param {api.Format} format
 * @param {(position: number) => void} open Called on a click, or Enter.
 */
export function plot({ points, total }, format, open) {
  const { scores, ticks, labels } = scoreAxis(points, format);
  const left = 12 + 6.5 * Math.max(...labels.map((label) => label.length));
  const x = (/** @type {number} */ position) => left + ((position - 1) / (total - 1)) * (right - left);
  const y = (/** @type {number} */ score) =>
    bottom - ((score - ticks[0]) / (ticks[ticks.length - 1] - ticks[0])) * (bottom - top);
  const curve = points.map(({ position }, i) => `${x(position)},${y(scores[i])}`).join(" ");
  const positions = new Set([1, ...roundTicks(0, total).filter((at) => Number.isInteger(at) && at > 0 && at <= total)]);
  const positionLabels = tickLabels([...positions]);

  const marker = svg("circle", { r: 4.5, class: "marker" });
  const readout = h("figcaption");
  const chart = svg(
    "svg",
    {
      id: "plot",
      viewBox: `0 0 ${width} ${height}`,
      tabindex: 0,
      role: "slider",
      "aria-label": "Score by position. Enter opens the position.",
      "aria-valuemin": 1,
      "aria-valuemax": total,
    },
    ticks.map((tick, i) => [
      svg("line", { x1: left, x2: right, y1: y(tick), y2: y(tick), class: i === 0 ? "axis" : "grid" }),
      svg("text", { x: left - 7, y: y(tick) + 4, "text-anchor": "end" }, labels[i]),
    ]),
    [...positions].map((position, i) => [
      svg("line", { x1: x(position), x2: x(position), y1: bottom, y2: bottom + 4, class: "axis" }),
      svg("text", { x: x(position), y: bottom + 17, "text-anchor": "middle" }, positionLabels[i]),
    ]),
    svg("text", { x: 2, y: 11 }, "Score"),
    svg("text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, "Position"),
    svg("polygon", { points: `${left},${bottom} ${curve} ${right},${bottom}`, class: "area" }),
    svg("polyline", { points: curve, class: "curve" }),
    marker,
  );

  let picked = 0;
  /** @param {number} index */
  function pick(index) {
    picked = Math.max(0, Math.min(points.length - 1, index));
    const { position, score } = points[picked];
    marker.setAttribute("cx", String(x(position)));
    marker.setAttribute("cy", String(y(scores[picked])));
    fill(readout, `Position ${exact(position)} has `, h("strong", {}, scoreText(score, format)));
    chart.ariaValueNow = String(position);
    chart.ariaValueText = readout.textContent;
  }
  /** @param {MouseEvent} event */
  function follow({ clientX }) {
    const box = chart.getBoundingClientRect();
    pick(Math.round(((((clientX - box.left) / box.width) * width - left) / (right - left)) * (points.length - 1)));
  }
  chart.addEventListener("pointermove", follow);
  chart.addEventListener("click", (event) => {
    follow(event);
    open(points[picked].position);
  });
  chart.addEventListener("keydown", (event) => {
    if (event.key === "Enter") return open(points[picked].position);
    const step = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    pick(picked + step);
  });
  pick(0);

  const at = (/** @type {number} */ share) => scoreText(points[Math.floor(share * (points.length - 1))].score, format);
  return h(
    "figure",
    { class: "plot" },
    chart,
    readout,
    facts([
      ["First", at(0)],
      ["Top 10%", at(0.1)],
      ["Median", at(0.5)],
      ["Last", at(1)],
    ]),
  );
}

/**
 * Doubles are close enough to draw with. Scientific scores outgrow them, and are drawn by their exponents.
 * @param {api.Point[]} points @param {api.Format} format
 */
function scoreAxis(points, format) {
  const scores = points.map(({ score }) => (isScientific(format) ? magnitude : Number)(digits(score)));
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  if (isScientific(format)) {
    const ticks = roundTicks(Math.floor(low), Math.floor(high) + 1).filter(Number.isInteger);
    return { scores, ticks, labels: ticks.map((tick) => (tick ? `${Math.sign(tick)}e${Math.abs(tick)}` : "0")) };
  }
  const ticks = roundTicks(low, high);
  const asClock = () => ticks.map((tick) => clockTime(Number(tick.toFixed(6))));
  return { scores, ticks, labels: format.display === "duration" ? asClock() : tickLabels(ticks) };
}

/** Returns a number's power of ten, with its sign. Whatever is between -1 and 1 has 0. @param {string} number */
function magnitude(number) {
  const [mantissa, exponent = 0] = number.split("e").map(Number);
  return Math.sign(mantissa) * Math.max(0, Math.log10(Math.abs(mantissa)) + exponent);
}

/** Returns a few round, evenly spaced values that cover a range. @param {number} low @param {number} high */
function roundTicks(low, high) {
  // The floor gives a flat table some height, and keeps steps within a double's precision.
  const rough = Math.max((high - low) / 5, Math.abs(high) * 1e-6) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(2, Math.ceil(high / step) - first + 1) }, (_, i) => (first + i) * step);
}

/** @param {number[]} ticks */
function tickLabels(ticks) {
  const largest = Math.max(...ticks.map(Math.abs));
  const notation = largest >= 1e15 ? "scientific" : largest >= 1e4 ? "compact" : "standard";
  const { format } = new Intl.NumberFormat("en", { notation, maximumSignificantDigits: 8 });
  return ticks.map((tick) => (tick === 0 ? "0" : format(tick)));
}
