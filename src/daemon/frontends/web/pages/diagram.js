// Draws a position.

/** @import { Colour } from "./types.js" */
import { add, redrawing, set } from "./dom.js";

/**
 * @typedef {object} Picture
 * @property {string} pieces One letter for each square, starting at a1, with a dot for an empty square.
 * @property {number[]} wrong These squares are marked as wrong.
 * @property {number[]} last These squares are marked as the last move's.
 */

/** The pieces stand in this order in each row of `pieces.svg`. */
const ROLES = "kqrbnp";

/** @param {number} square */
const squareName = (square) => "abcdefgh"[square % 8] + (Math.floor(square / 8) + 1);

/**
 * Returns the squares on which two positions differ.
 * @param {string} one
 * @param {string} other
 */
export const differences = (one, other) => [...one].flatMap((piece, square) => (piece === other[square] ? [] : [square]));

/**
 * Turns the placement part of a FEN into one letter for each square.
 * @param {string} placement
 */
export const fromPlacement = (placement) =>
  placement.split("/").reverse().join("").replace(/\d/g, (count) => ".".repeat(Number(count)));

/**
 * @param {Element} parent
 * @param {Colour} from The side that is shown at the bottom.
 * @param {{ title?: string, hasCoordinates?: boolean }} [options]
 * @returns {(picture: Picture) => void}
 */
export function diagram(parent, from, { title = "The position", hasCoordinates = false } = {}) {
  const board = add(parent, "div", { class: "diagram", role: "img", "aria-label": title });
  /** @param {number} square @param {string} kind */
  const place = (square, kind) => {
    const seen = from === "white" ? square : 63 - square;
    const element = add(board, "span", { class: `square ${kind}` });
    element.style.left = `${(seen % 8) * 12.5}%`;
    element.style.bottom = `${Math.floor(seen / 8) * 12.5}%`;
    return element;
  };
  const draw = redrawing(board, (/** @type {Picture} */ { pieces, wrong, last }) => {
    set(board, "aria-label", title + (wrong.length > 0 ? `; put right ${wrong.map(squareName).join(", ")}` : ""));
    for (const square of last) if (!wrong.includes(square)) place(square, "last");
    for (const square of wrong) place(square, "wrong");
    for (let index = 0; hasCoordinates && index < 8; index++) {
      const [onFile, onRank] = from === "white" ? [index, index * 8 + 7] : [56 + index, index * 8];
      place(onFile, "coordinate").dataset.name = squareName(onFile)[0];
      place(onRank, "coordinate rank").dataset.name = squareName(onRank)[1];
    }
    [...pieces].forEach((piece, square) => {
      const role = ROLES.indexOf(piece.toLowerCase());
      if (role >= 0) place(square, "piece").style.backgroundPosition = `${role * 20}% ${piece === ROLES[role] ? 100 : 0}%`;
    });
  });
  return ({ pieces, wrong, last }) => draw({ pieces, wrong, last });
}
