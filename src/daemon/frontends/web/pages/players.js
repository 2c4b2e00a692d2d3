// What the players can do at their screen when there is no arbiter.

/** @import { Board } from "./types.js" */
/** @import { Field } from "./form.js" */
import { post } from "./api.js";
import { ask, showLink } from "./dialog.js";
import { filledIn } from "./form.js";

/** @param {string} white @param {string} black @returns {Field[]} */
const nameFields = (white, black) => [
  { name: "white", label: "White", value: white },
  { name: "black", label: "Black", value: black },
];

/** The last game's players and control are offered again, with the colours reversed. @param {Board} board */
export function setUpGame({ number, game, phase, white, black, control, last_game }) {
  const isSetUp = phase !== "finished" && (white.name || black.name);
  const last = phase === "finished" ? { white: white.name, black: black.name } : (last_game ?? { white: "", black: "" });
  const lastControl = isSetUp ? null : sessionStorage.getItem("control");
  return ask({
    title: "New game",
    fields: [
      ...(isSetUp ? nameFields(white.name, black.name) : nameFields(last.black, last.white)),
      { name: "time_control", label: "Time control", type: "control", value: lastControl ?? control, required: true },
    ],
    confirm: "Set up the game",
    act: async (values) => {
      await post(`/boards/${number}/new-game`, { ...filledIn(values), game });
      sessionStorage.setItem("control", values.time_control);
    },
  });
}

/** @param {Board} board */
export function correctNames({ number, game, white, black }) {
  return ask({
    title: "Who is playing?",
    fields: nameFields(white.name, black.name),
    confirm: "Save",
    act: (values) => post(`/boards/${number}/edit`, { ...values, game }).then(() => {}),
  });
}

/** @param {Board} board */
export async function shareGames({ number }) {
  const advice = "Scan this with your phone to fetch this board's games. It works for ten minutes.";
  showLink("Earlier games", advice, await post(`/boards/${number}/share-games`));
}
