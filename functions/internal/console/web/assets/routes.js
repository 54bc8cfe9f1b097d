// The sections of the console, and the view at each address.
import { links } from "./lib/links.js";
import { auditView } from "./views/audit.js";
import { boardView } from "./views/board.js";
import { boardsView } from "./views/boards.js";
import { collectionView } from "./views/collection.js";
import { collectionsView } from "./views/collections.js";
import { embeddingView } from "./views/embedding.js";
import { healthView } from "./views/health.js";
import { leagueView } from "./views/league.js";
import { letterView } from "./views/letter.js";
import { lettersView } from "./views/letters.js";
import { newBoardView } from "./views/new-board.js";
import { playerView } from "./views/player.js";
import { playersView } from "./views/players.js";
import { reviewView } from "./views/review.js";
import { settingsView } from "./views/settings.js";

export const sections = {
  Boards: "/",
  Players: links.players(),
  Collections: links.collections,
  Health: links.health,
  "Dead letters": links.letters,
  "Audit log": links.audit,
};

/**
 * Paths are below /console/. `adminOnly` is the title of a view that a read key cannot open.
 * @type {{path: RegExp, section: keyof typeof sections, view: View, adminOnly?: string}[]}
 */
export const routes = [
  { path: /^(?:boards)?$/, section: "Boards", view: boardsView },
  { path: /^boards\/([^/]+)$/, section: "Boards", view: boardView },
  { path: /^boards\/([^/]+)\/settings$/, section: "Boards", view: settingsView },
  { path: /^boards\/([^/]+)\/embed$/, section: "Boards", view: embeddingView },
  { path: /^boards\/([^/]+)\/league$/, section: "Boards", view: leagueView },
  { path: /^boards\/([^/]+)\/review$/, section: "Boards", view: reviewView, adminOnly: "Review" },
  { path: /^new-board$/, section: "Boards", view: newBoardView, adminOnly: "New board" },
  { path: /^players$/, section: "Players", view: playersView },
  { path: /^player$/, section: "Players", view: playerView },
  { path: /^collections$/, section: "Collections", view: collectionsView },
  { path: /^collections\/([^/]+)$/, section: "Collections", view: collectionView },
  { path: /^health$/, section: "Health", view: healthView, adminOnly: "Pipeline health" },
  { path: /^dead-letters$/, section: "Dead letters", view: lettersView, adminOnly: "Dead letters" },
  { path: /^dead-letters\/([^/]+)$/, section: "Dead letters", view: letterView, adminOnly: "Dead letter" },
  { path: /^audit$/, section: "Audit log", view: auditView, adminOnly: "Audit log" },
];
