// Picks the view that the address names, and draws it.
import { ApiError, hasStatus } from "./lib/api.js";
import { byId, fill, h } from "./lib/dom.js";
import { go, links } from "./lib/links.js";
import { forgetKey, storedKey, tryKey } from "./lib/session.js";
import { failure, heading, needsAdmin } from "./parts/page.js";
import { auditView } from "./views/audit.js";
import { boardView } from "./views/board.js";
import { boardsView } from "./views/boards.js";
import { collectionView } from "./views/collection.js";
import { collectionsView } from "./views/collections.js";
import { embeddingView } from "./views/embedding.js";
import { healthView } from "./views/health.js";
import { letterView } from "./views/letter.js";
import { lettersView } from "./views/letters.js";
import { newBoardView } from "./views/new-board.js";
import { playerView } from "./views/player.js";
import { playersView } from "./views/players.js";
import { settingsView } from "./views/settings.js";
import { signInView } from "./views/sign-in.js";

const sections = {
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
const routes = [
  { path: /^(?:boards)?$/, section: "Boards", view: boardsView },
  { path: /^boards\/([^/]+)$/, section: "Boards", view: boardView },
  { path: /^boards\/([^/]+)\/settings$/, section: "Boards", view: settingsView },
  { path: /^boards\/([^/]+)\/embed$/, section: "Boards", view: embeddingView },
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

const main = byId("main");
/** @type {import("./lib/session.js").Role} */
let role = "none";
let current = new AbortController();
let shownPath = "";

async function visit() {
  current.abort();
  const { signal } = (current = new AbortController());
  const path = location.pathname.replace(/^\/(console\/)?|\/$/g, "");
  const route = routes.find((route) => route.path.test(path));
  main.ariaBusy = "true";
  let content;
  try {
    if (role === "none") role = await tryKey(storedKey());
    if (role === "none" || role === "publish") throw new ApiError(401, "A key is needed.");
    if (!route) throw new ApiError(404, "The console has no page at this address.");
    const name = decodeURIComponent(route.path.exec(path)?.[1] ?? "");
    content =
      route.adminOnly && role !== "admin"
        ? [heading(route.adminOnly), h("div", { class: "card" }, needsAdmin("This page"))]
        : await route.view({ name, query: new URLSearchParams(location.search), admin: role === "admin", signal });
  } catch (error) {
    if (signal.aborted) return;
    current.abort();
    if (hasStatus(error, 401)) role = "none";
    show(hasStatus(error, 401) ? signInView(visit) : failure(error), route?.section);
    return;
  }
  if (!signal.aborted) show(content, route.section);
}

/** @param {Child} content @param {string} [section] */
function show(content, section) {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const focused = document.activeElement?.id;
  const [first, moved] = [shownPath === "", shownPath !== location.pathname];
  shownPath = location.pathname;
  drawMasthead(section);
  fill(main, content);
  main.ariaBusy = null;
  const title = main.querySelector("h1");
  document.title = `${title?.textContent} · scorerank`;
  if (moved) scrollTo(0, 0);

  // Within a view, the keyboard stays on the control that was used.
  if (!moved && focused) document.getElementById(focused)?.focus({ preventScroll: true });
  document.getElementById("key")?.focus();
  if (!first && !main.contains(document.activeElement)) title?.focus({ preventScroll: true });
}

/** @param {string} [section] */
function drawMasthead(section) {
  const signedIn = role !== "none";
  fill(
    byId("sections"),
    signedIn &&
      Object.entries(sections).map(([name, href]) =>
        h("a", { href, "aria-current": name === section && "page" }, name),
      ),
  );
  fill(
    byId("session"),
    signedIn &&
      storedKey() && [
        h("span", { class: "badge" }, `${role} key`),
        h("button", { id: "sign-out", class: "small", onclick: signOut }, "Sign out"),
      ],
  );
}

function signOut() {
  forgetKey();
  role = "none";
  visit();
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  const href = link && link.getAttribute("href");
  if (!link || !href || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (href === "#main") main.focus();
  else go(href);
});
addEventListener("popstate", visit);
addEventListener("scorerank:visit", visit);
visit();
