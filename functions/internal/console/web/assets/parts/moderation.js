// The questions that come before each act of moderation.
import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { localTime, plural, scoreText } from "../lib/format.js";
import { legible, nameOf, spelled } from "../lib/names.js";
import { refresh } from "../lib/navigation.js";
import { sleep } from "../lib/timing.js";
import { check, field, input } from "./controls.js";
import { confirmThen } from "./dialog.js";
import { caution, facts, isolated } from "./page.js";
import { alarm, toast } from "./toast.js";

/**
 * @param {api.Player} profile
 * @param {boolean} known Whether the id has sent an event.
 * @param {AbortSignal} signal
 */
export function moderation(profile, known, signal) {
  const { player, name, locked, banned } = profile;
  const who = () => isolated(nameOf(profile));

  /**
   * Asks, acts, and follows an action that goes on in the background to its end, even if the reader moves on.
   * @param {string} route
   * @param {import("./dialog.js").Question} question
   * @param {Child} done
   * @param {() => object} details
   */
  function ask(route, question, done, details = () => ({})) {
    confirmThen(question, async (report) => {
      /** @type {api.Action} */
      let action = await post(`/v1/players/${route}`, { body: { player, ...details() } });
      while (!action.done) {
        report(`Working: ${plural(action.records, "record")} so far.`);
        await sleep(1000);
        action = await get(`/v1/actions/${encodeURIComponent(action.id)}`);
      }
      if (!action.unknown) toast(done);
      else alarm("No player has the id “", isolated(spelled(player)), "”. ", withNobody[route]);
      if (!signal.aborted) refresh();
    });
  }

  /** @param {string} verb @param {string} effect @param {Child} [more] Follows the name in the title. */
  const grave = (verb, effect, more) => ({
    title: [`${verb} `, who(), more, "?"],
    verb,
    danger: true,
    body: [!known && caution("No player has this id. Ids are exact, in case and spaces too."), h("p", {}, effect)],
  });

  return {
    ban: () =>
      ask(
        "ban",
        grave(
          "Ban",
          "They leave the search, and every table but final ones. Their events are kept, so an unban restores everything.",
        ),
        [who(), " is banned."],
      ),

    unban: () =>
      ask(
        "unban",
        { ...grave("Unban", "Their events count again, and so do those that arrived during the ban."), danger: false },
        [who(), " is no longer banned."],
      ),

    erase() {
      const effect = `This deletes their id, name, scores and history from every board. A final table keeps their place and score, without a name. It cannot be undone.${banned ? " The ban stays." : ""}`;
      ask("erase", { ...grave("Erase", effect), verb: "Erase for good", type: "erase" }, "The player is erased.");
    },

    merge() {
      const account = input({ name: "into", required: true });
      const effect =
        "The account gets all their events, now and later, except in final periods. This cannot be undone.";
      const body = [h("p", {}, effect), field("The account's id", account, "Ids are exact, in case and spaces too.")];
      const question = { ...grave("Merge", effect, " into an account"), body, verb: "Merge for good", type: "merge" };
      ask("merge", question, "The players are merged.", () => ({ into: account.value }));
    },

    /** @param {string} board */
    remove: (board) =>
      ask(
        "remove",
        grave(
          "Remove",
          "This voids all their events on this board so far, and cannot be undone. New events will count.",
          ` from ${board}`,
        ),
        [who(), ` is removed from ${board}.`],
        () => ({ board }),
      ),

    /** @param {string} board @param {api.HistoryEvent} event @param {api.Format} format */
    void(board, { source, id, score, time, sent_for }, format) {
      const body = [
        facts([
          ["Score", scoreText(score, format)],
          ["Time", localTime(time)],
          ["Source", spelled(source)],
          ["Id", spelled(id)],
        ]),
        h(
          "p",
          {},
          `Every table of ${board} that is not final will be as if it had never been sent. This cannot be undone.`,
        ),
      ];
      ask("void", { title: "Void this event?", verb: "Void", danger: true, body }, "The event is voided.", () => ({
        player: sent_for ?? player,
        board,
        source,
        id,
      }));
    },

    rename() {
      const newName = input({ name: "name", value: legible(name) });
      const lock = input({ type: "checkbox", name: "locked", checked: locked });
      const body = [
        field("Name", newName, "Leave it blank to show their id instead."),
        check("Lock it, so that names in events are ignored", lock),
      ];
      ask("rename", { title: ["Rename ", who()], verb: "Rename", body }, "The name is saved.", () => ({
        name: newName.value.trim(),
        locked: lock.checked,
      }));
    },
  };
}

/** @type {Record<string, string>} What an action comes to when its id matches nobody. */
const withNobody = {
  ban: "Nobody has left a table. The ban will hold if that exact id ever sends a score.",
  unban: "Nobody has returned to a table. That id is not banned.",
  erase: "There was no player to erase.",
  merge: "Events for that id will go to the account all the same.",
  remove: "Nobody was removed.",
};
