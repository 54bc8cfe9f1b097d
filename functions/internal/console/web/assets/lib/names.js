// Showing text that players chose, which may be blank, invisible, or made to reverse the text around it.

const unseen = /[\p{Cc}\p{Default_Ignorable_Code_Point}\p{Z}\u2800]/gu;

/**
 * Writes an id so that two different ones look different: what cannot be seen is spelled out.
 * @param {string} id
 */
export function spelled(id) {
  return id.replace(unseen, (char, /** @type {number} */ at) => {
    if (char === " ") return at === 0 || at === id.length - 1 ? "␣" : char;
    return `‹U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`;
  });
}

/** Returns a name without its marks of direction, or "" if nothing of it can be seen. @param {string} [name] */
export const legible = (name = "") =>
  name.replace(unseen, "").replace(/\p{M}/gu, "") ? name.replace(/[\p{Bidi_Control}\p{Cc}\p{Zl}\p{Zp}]/gu, "") : "";

/** Returns what to call a player: their name, or else their id. @param {api.Player} player */
export const nameOf = ({ player, name, erased }) => (erased ? "Erased player" : legible(name) || spelled(player));
