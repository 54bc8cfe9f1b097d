// Finding boards, and putting their rules into words.
import { ApiError, boardRoute, everyItem, get } from "./api.js";

/** @param {string} name */
export const isTemplate = (name) => name.endsWith(".*");

/** @param {AbortSignal} signal @returns {AsyncGenerator<api.Board>} */
export const everyBoard = (signal) => everyItem("/v1/boards", "boards", signal);

/** Returns the names for a picker: the first thousand boards. @param {AbortSignal} signal */
export async function boardNames(signal) {
  /** @type {api.Page<"boards", api.Board>} */
  const { boards } = await get("/v1/boards", { limit: 1000 }, signal);
  return boards.map(({ name }) => name).filter((name) => !isTemplate(name));
}

/**
 * Returns a board's config. A read key finds it in the list of boards, as the
 * config route is for admins.
 * @param {Visit} visit
 * @returns {Promise<api.BoardConfig>}
 */
export async function boardConfig({ name, admin, signal }) {
  if (admin) return get(boardRoute(name, "config"), {}, signal);
  let template;
  for await (const board of everyBoard(signal)) {
    if (board.name === name) return board.config;
    const matches = isTemplate(board.name) && name.startsWith(board.name.slice(0, -1));
    if (matches && board.name.length > (template?.name.length ?? 0)) template = board;
  }
  if (!template) throw new ApiError(404, `There is no board called “${name}”.`);
  return template.config;
}

/** @type {Record<string, string>} */
export const operators = { best: "Best score", latest: "Latest score", sum: "Sum of scores" };

/** @param {api.BoardConfig} config */
export function describe(config) {
  return [
    operators[config.operator ?? "best"],
    config.order === "asc" ? "lowest first" : "highest first",
    [
      ...(config.periods ?? []).map((kind) => (kind === "all" ? "all time" : kind)),
      ...(config.seasons?.length ? ["seasons"] : []),
    ].join(", "),
    config.segments?.length && `by ${config.segments.join(", ")}`,
  ]
    .filter(Boolean)
    .join(" · ");
}
