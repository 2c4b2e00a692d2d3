// Seats a round from a file or from pasted text, after showing what that would do.

/** @import { Outcome } from "../api.js" */
/** @import { Field } from "../form.js" */
import { Failure, post } from "../api.js";
import { button, folded, submitButton } from "../dialog.js";
import { add } from "../dom.js";
import { addFields, filledIn, OTHER_SETTINGS, valuesOf, withOtherSettings } from "../form.js";
import { panel } from "../view.js";
import { report } from "./parts.js";

/** Two files of this size still fit into one request. */
const LARGEST_FILE_MIB = 2.5;

/** @type {Field[]} */
const FIELDS = [
  { name: "file", label: "File of pairings", type: "file", hint: "PGN, TRF, CSV, or a list from Swiss-Manager or a pairing engine." },
  { name: "text", label: "Or paste the pairings", type: "lines", hint: "From a spreadsheet or from chess-results.com, with the row of headings." },
];

/** @type {Field[]} */
const MORE_FIELDS = [
  { name: "round", label: "Round", hint: "This picks one round from a file of several, or names the round." },
  { name: "section", label: "Section" },
  { name: "boards", label: "Boards", hint: "Such as 5-8 or 1,3,5-8. Games that are left over are kept with no board." },
  { name: "time_control", label: "Time control", type: "control" },
  { name: "players", label: "File of players", type: "file", hint: "This has the names, if the pairings have only start numbers." },
  { name: "first_team", label: "First team's colour", hint: "On board 1, for a table that shows no colours: white, black, or an order like WBBW." },
  OTHER_SETTINGS,
];

/** @param {Element} parent */
export function pairingsPanel(parent) {
  const box = panel(parent, "Pairings");
  const form = add(box, "form", { class: "form" });
  addFields(form, FIELDS);
  addFields(folded(form, "More"), MORE_FIELDS);
  const plan = add(box, "div", { class: "report", tabindex: "-1", role: "group", "aria-label": "What the pairings do" });
  submitButton(form, "See what it will do", async () => {
    plan.replaceChildren();
    const request = await requestFrom(form);
    /** @type {Outcome & { plan: number }} */
    const dryRun = await post("/pairings", { ...request, dry_run: true });
    report(plan, { ...dryRun, messages: dryRun.messages.map((line) => line.replace(/^Dry run: /, "")) });
    const seat = async () => {
      report(plan, await post("/pairings", { ...request, plan: dryRun.plan }));
      form.reset();
      form.querySelector("details")?.removeAttribute("open");
      plan.focus();
    };
    button(add(plan, "div", { class: "actions" }), "Seat these pairings", seat, "primary");
    plan.focus();
  }, "");
  // What was shown is only true of what was entered then.
  form.addEventListener("input", () => plan.replaceChildren());
}

/** @param {HTMLFormElement} form */
async function requestFrom(form) {
  const { text: _, boards, first_team, ...options } = filledIn(valuesOf(form));
  const input = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
  // A pasted table can begin with an empty cell, so its text is taken untrimmed.
  const [file, text] = [await upload(input("file")), input("text").value];
  if (Boolean(file) === (text.trim() !== "")) throw new Failure("BadArgument", "either choose a file or paste the pairings");
  return { file: file ?? { name: "the pasted text", text }, players: await upload(input("players")), boards, first_team, set: withOtherSettings(options) };
}

/** The bytes are sent as they are, because the daemon works out their encoding. @param {HTMLInputElement} input */
async function upload(input) {
  const file = input.files?.[0];
  if (!file) return undefined;
  if (file.size > LARGEST_FILE_MIB * 2 ** 20) {
    throw new Failure("TooLarge", `${file.name} is larger than ${LARGEST_FILE_MIB} MiB; check that it is the right file, or split it`);
  }
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Failure("BadArgument", `${file.name} has changed or gone since you chose it; choose it again`);
  });
  return { name: file.name.slice(-100), base64: btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join("")) };
}
