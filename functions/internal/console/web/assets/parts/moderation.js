// The questions that come before each act of moderation.
import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { exact, localTime, plural } from "../lib/format.js";
import { refresh } from "../lib/links.js";
import { sleep } from "../lib/live.js";
import { check, confirm, field, input } from "./forms.js";
import { facts, toast } from "./page.js";

/** @param {api.Player} profile @param {AbortSignal} signal */
export function moderation({ player, name, locked }, signal) {
  const who = name || player;

  /**
   * Asks, acts, and follows an action that goes on in the background to its end.
   * @param {string} route
   * @param {Parameters<typeof confirm>[0]} question
   * @param {string} done
   * @param {() => object} details
   */
  function ask(route, question, done, details = () => ({})) {
    confirm(question, async (report) => {
      /** @type {api.Action} */
      let action = await post(`/v1/players/${route}`, { player, ...details() });
      while (!action.done) {
        report(`Working: ${plural(action.records, "record")} so far. It goes on if you close this.`);
        await sleep(1000, signal);
        action = await get(`/v1/actions/${encodeURIComponent(action.id)}`, {}, signal);
      }
      toast(done);
      if (!signal.aborted) refresh();
    });
  }

  /** @param {string} text */
  const p = (text) => h("p", {}, text);
  return {
    ban: () =>
      ask(
        "ban",
        {
          title: `Ban ${who}?`,
          verb: "Ban",
          danger: true,
          body: p("They leave every table and the search. Their events are kept, so an unban restores everything."),
        },
        `${who} is banned.`,
      ),

    unban: () =>
      ask(
        "unban",
        {
          title: `Unban ${who}?`,
          verb: "Unban",
          body: p("They return to every table, and the events that arrived during the ban will count."),
        },
        `${who} is no longer banned.`,
      ),

    erase: () =>
      ask(
        "erase",
        {
          title: `Erase ${who}?`,
          verb: "Erase for good",
          danger: true,
          type: "erase",
          body: p("This deletes their id, name, scores and history from every board. It cannot be undone."),
        },
        "The player is erased.",
      ),

    /** @param {string} board */
    remove: (board) =>
      ask(
        "remove",
        {
          title: `Remove ${who} from ${board}?`,
          verb: "Remove",
          danger: true,
          body: p("This voids all their events on this board so far, and cannot be undone. New events will count."),
        },
        `${who} is removed from ${board}.`,
        () => ({ board }),
      ),

    /** @param {string} board @param {api.HistoryEvent} event */
    void: (board, { source, id, score, time }) =>
      ask(
        "void",
        {
          title: "Void this event?",
          verb: "Void",
          danger: true,
          body: [
            facts([
              ["Score", exact(score)],
              ["Time", localTime(time)],
              ["Source", source],
              ["Id", id],
            ]),
            p(`Every table of ${board} will be as if it had never been sent. This cannot be undone.`),
          ],
        },
        "The event is voided.",
        () => ({ board, source, id }),
      ),

    rename() {
      const newName = input({ name: "name", value: name, required: true });
      const lock = input({ type: "checkbox", name: "locked", checked: locked });
      ask(
        "rename",
        {
          title: `Rename ${who}`,
          verb: "Rename",
          body: [field("Name", newName), check("Lock it, so that names in events are ignored", lock)],
        },
        "The name is saved.",
        () => ({ name: newName.value, locked: lock.checked }),
      );
    },
  };
}
