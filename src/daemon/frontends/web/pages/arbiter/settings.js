// The view for setting up: the event, the boards, printing, and who may use this page.

/** @import { Field, Values } from "../form.js" */
/** @import { View } from "./main.js" */
import { get, post } from "../api.js";
import { ask, button, folded, submitButton } from "../dialog.js";
import { add, write } from "../dom.js";
import { addFields, changed, OTHER_SETTINGS, withOtherSettings } from "../form.js";
import { computersPanel } from "./computers.js";
import { checksPanel } from "./equipment.js";
import { boardsPanel } from "./numbering.js";
import { panel, viewTop } from "../view.js";
import { fetcher } from "./parts.js";
import { peoplePanel } from "./people.js";

/** @typedef {{ values: Values, printers: string[], in_words: string }} Settings */

/** @type {Field[]} */
const EVENT_FIELDS = [
  { name: "event", label: "The event's name" },
  { name: "time_control", label: "Time control", type: "control", required: true },
  { name: "rules", label: "Rules", type: "list", options: [["fide", "FIDE"], ["us-chess", "US Chess"]] },
  { name: "start", label: "A game begins", type: "list", options: [["first-move", "With its first move"], ["arbiter", "When an arbiter starts it"]] },
  { name: "unattended", label: "There is no arbiter: the players end every pause themselves", type: "tick" },
];

/** @type {Field[]} */
const MORE_EVENT_FIELDS = [
  { name: "site", label: "Site" },
  { name: "arbiter", label: "The arbiter on the scoresheets" },
  { name: "default_time", label: "Default time", hint: "You are called to a player who has not moved after this long, such as 30m." },
  { name: "agreement_from_move", label: "Draws can be agreed from move", hint: "A number, or never." },
  { name: "official_clock", label: "The clock that counts", type: "list", options: [["boardkeeper", "boardkeeper's"], ["dgt", "The DGT clock on the board"]] },
  { name: "variant", label: "Variant", type: "list", options: [["standard", "Standard chess"], ["chess960", "Chess960"]] },
  { ...OTHER_SETTINGS, hint: "One on each line, such as flag = arbiter" },
];

/** @param {Element} parent @returns {View} */
export function settingsView(parent) {
  const columns = add(viewTop(parent, "Set up").view, "div", { class: "columns" });
  const [left, right] = [add(columns, "div", { class: "column" }), add(columns, "div", { class: "column" })];
  const stopComputers = computersPanel(left);
  const stopBoards = boardsPanel(left);
  const [event, printing] = [add(panel(left, "The event"), "div"), add(panel(right, "Printing"), "div")];
  const stopPeople = peoplePanel(right);
  const load = fetcher(
    () => get("/settings"),
    (/** @type {Settings} */ { values, printers, in_words }) => {
      const actions = settingsForm(event, values, EVENT_FIELDS, MORE_EVENT_FIELDS, "Save the event");
      button(actions, "Begin a new event", () => newEvent(load));
      settingsForm(printing, values, printingFields(values, printers), [], "Save printing");
      write(inWords, in_words);
    },
  );
  const inWords = add(folded(checksPanel(right, load), "The configuration in words"), "pre", { class: "text", tabindex: "0" });
  load();
  return {
    title: "Set up",
    stop() {
      stopComputers();
      stopBoards();
      stopPeople();
    },
  };
}

/** @param {Element} parent @param {Values} values @param {Field[]} fields @param {Field[]} more @param {string} label */
function settingsForm(parent, values, fields, more, label) {
  const filled = (/** @type {Field} */ field) => ({ ...field, value: values[field.name] });
  parent.replaceChildren();
  const form = add(parent, "form", { class: "form" });
  addFields(form, fields.map(filled));
  if (more.length > 0) addFields(folded(form, "More"), more.map(filled));
  return submitButton(form, label, async (entered) => {
    const changes = withOtherSettings(changed(entered, values));
    await post("/settings", changes);
    Object.assign(values, changes);
    return { messages: ["Saved. Games that are seated or in play keep their own settings."] };
  });
}

/** @param {Values} values @param {string[]} printers @returns {Field[]} */
function printingFields({ printer }, printers) {
  const names = [...new Set([...printers, printer])].filter((name) => name !== "none" && name !== "default");
  return [
    {
      name: "printer",
      label: "Print the scoresheets",
      type: "list",
      options: [["none", "No, only save them"], ["default", "On the default printer"], ...names.map((name) => /** @type {[string, string]} */ ([name, `On ${name}`]))],
      hint: printers.length > 0 ? "" : "This computer knows no printer. Add one in its own settings first.",
    },
    { name: "paper", label: "Paper", type: "list", options: [["a4", "A4"], ["letter", "Letter"]] },
  ];
}

/** @param {() => void} reload */
const newEvent = (reload) =>
  ask({
    title: "Begin a new event?",
    lines: ["This closes the earlier events, and rounds count from 1 again. Their games stay under Results."],
    fields: [{ name: "name", label: "The new event's name", required: true }],
    more: [{ name: "keep", label: "Events that go on beside it", type: "lines", hint: "One on each line." }],
    confirm: "Begin it",
    isGrave: true,
    act: async ({ name, keep }) => {
      const outcome = await post("/new-event", { name, keep: keep.split("\n").filter((line) => line.trim()) });
      // The name above is only for paired games. This gives it to casual ones too.
      await post("/settings", { event: name });
      reload();
      return outcome;
    },
  });
