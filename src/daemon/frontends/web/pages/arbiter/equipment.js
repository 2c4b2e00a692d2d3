// The boards as hardware, and the checks of everything else that is plugged in.

/** @import { HallBoard } from "../types.js" */
/** @import { ButtonList } from "./board.js" */
import { inPageWords, post, save } from "../api.js";
import { ask, button } from "../dialog.js";
import { add } from "../dom.js";
import { capitalised, isInPlay, sentence } from "../words.js";
import { calibrate, send, useSpare } from "./commands.js";
import { panel, row } from "../view.js";
import { inviteScreen } from "./people.js";

/** @param {HallBoard} board @returns {ButtonList} */
export const boardButtons = (board) => [
  [true, "Link a table's screen", () => inviteScreen(board.number)],
  [board.pieces, "Use a spare", () => useSpare(board)],
  [board.pieces && !isInPlay(board), "Learn the pieces", () => calibrate(board)],
  [board.pieces && !isInPlay(board), "Read its memory", () => readMemory(board)],
  [!isInPlay(board), "Remove", () => remove(board)],
];

/** @param {HallBoard} board */
const readMemory = ({ number }) =>
  ask({
    title: `Read the memory of board ${number}`,
    lines: ["A DGT board remembers its last games, even those that were played with no computer. Reading them takes about fifteen seconds."],
    confirm: "Save them as PGN",
    act: async () => {
      /** @type {{ pgn: string, doubts: string[] }} */
      const { pgn, doubts } = await post(`/boards/${number}/read-memory`);
      const name = `board-${number}-memory.pgn`;
      save(name, new Blob([pgn]));
      return { messages: [`Saved ${name}.`], warnings: doubts.map(sentence) };
    },
  });

/** @param {HallBoard} board */
const remove = (board) =>
  ask({
    title: `Remove board ${board.number} from the hall?`,
    lines: ["Its games are kept. To get it back, number it again under Set up."],
    confirm: "Remove it",
    isGrave: true,
    act: () => send(board, "remove"),
  });

/** @param {Element} parent @param {() => void} onReload */
export function checksPanel(parent, onReload) {
  const box = panel(parent, "Equipment");
  const actions = add(box, "div", { class: "actions" });
  const list = add(box, "ul", { class: "rows", "aria-live": "polite" });
  button(actions, "Check everything", async () => {
    /** @type {{ subject: string, is_fault: boolean, text: string }[]} */
    const checks = await post("/doctor");
    list.replaceChildren();
    for (const { subject, is_fault, text } of checks.sort((one, other) => Number(other.is_fault) - Number(one.is_fault))) {
      const line = row(list, { text: capitalised(subject), note: inPageWords(text) });
      add(line, "span", { class: is_fault ? "row-end fault" : "row-end" }, is_fault ? "Fault" : "OK");
    }
  });
  button(actions, "Read the configuration again", () => post("/reload").finally(onReload));
  return box;
}
