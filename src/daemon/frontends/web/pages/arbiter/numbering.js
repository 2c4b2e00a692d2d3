// Finds the boards on the ports that the arbiter ticks, and numbers each as a king is lifted on it.

import { get, inPageWords, post } from "../api.js";
import { button, folded, submitButton } from "../dialog.js";
import { add, redrawing, showIf, write } from "../dom.js";
import { addFields, addTick } from "../form.js";
import { counted, sentence } from "../words.js";
import { panel, row } from "../view.js";
import { fetcher } from "./parts.js";

/** @typedef {{ device: string, description: string, boards: number[] }} Port */
/** @typedef {{ stage: string, next: number | null, boards: { number: number | null, description: string }[], notes: string[] }} Numbering */

const NUMBERING_MS = 400;
/** While no boards are being numbered, the ports are listed again after this many turns. */
const TURNS_FOR_PORTS = 5;

/** @param {Element} parent @returns {() => void} This stops it. */
export function boardsPanel(parent) {
  const box = panel(parent, "Boards");
  const form = add(box, "form", { class: "form", hidden: "" });
  const choices = add(form, "fieldset", { class: "field" });
  addFields(folded(form, "More"), [{ name: "first", label: "Begin with board", type: "number", hint: "Leave it empty to use the free numbers." }]);
  const ticked = () => [...choices.querySelectorAll("input")].filter((tick) => tick.checked).map((tick) => tick.value);
  submitButton(form, "Look for boards", ({ first }) => post("/identify", { ports: ticked(), first: first ? Number(first) : null }).then(refresh));
  const progress = add(box, "div", { class: "form", hidden: "" });
  const prompt = add(progress, "p", { class: "prompt", role: "status" });
  const details = add(progress, "div", { class: "form" });
  /** @type {string[]} */
  let wereTicked = [];
  let turn = 0;

  const drawPorts = redrawing(choices, (/** @type {Port[]} */ ports) => {
    add(choices, "legend", { class: "label" }, "Ports that may be tried");
    const advice = "Set the pieces up first. Requests are sent to each ticked port, so leave out any that has something else on it.";
    add(choices, "p", { class: "hint" }, ports.length > 0 ? advice : "This computer has no port that looks like a board's. Plug a board in.");
    for (const { device, description, boards } of ports) {
      const what = [description, boards.length > 0 && `now board ${boards.join(", ")}`].filter(Boolean).join(", ");
      addTick(choices, what ? `${device} (${what})` : device, { type: "checkbox", value: device }).checked = wereTicked.includes(device);
    }
  });
  const drawProgress = redrawing(details, (/** @type {Numbering} */ { boards, notes }) => {
    const list = add(details, "ul", { class: "rows" });
    for (const { number, description } of boards) row(list, { text: number ? `Board ${number}` : "No number yet", note: description });
    for (const note of notes) add(details, "p", { class: "warning-line" }, sentence(inPageWords(note)));
    const [actions, numbered] = [add(details, "div", { class: "actions" }), boards.filter((board) => board.number).length];
    const end = (/** @type {string} */ how) => () => post(`/identify/${how}`).finally(refresh);
    if (numbered > 0) button(actions, `Use ${counted(numbered, "board")}`, end("save"), "primary");
    button(actions, "Cancel", end("cancel"));
    if (numbered > 0 && numbered < boards.length) add(details, "p", { class: "hint" }, "DGT boards that you leave without a number become spares.");
  });
  const load = fetcher(
    () => /** @type {Promise<[Numbering, Port[]]>} */ (Promise.all([get("/identify"), get("/ports")])),
    ([numbering, ports]) => {
      showIf(form, numbering.stage === "idle");
      showIf(progress, numbering.stage !== "idle");
      write(prompt, promptFor(numbering));
      wereTicked = ticked();
      drawPorts(ports);
      drawProgress(numbering);
    },
    () => {},
  );
  /** @returns {Promise<void>} */
  function refresh() {
    return load();
  }
  refresh();
  const timer = setInterval(() => (!progress.hidden || ++turn % TURNS_FOR_PORTS === 0) && refresh(), NUMBERING_MS);
  return () => clearInterval(timer);
}

/** @param {Numbering} numbering */
function promptFor({ stage, next, boards }) {
  if (stage === "searching") return "Looking for boards…";
  if (boards.length === 0) return "No board answers. Check the cables, and try again.";
  return next ? `Lift a king on board ${next}, and put it back.` : "Every board has its number.";
}
