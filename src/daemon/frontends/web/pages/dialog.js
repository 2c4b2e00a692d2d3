// Buttons that give commands, the dialogs that ask first, and the messages that tell the outcome.

/** @import { Link, Outcome } from "./api.js" */
/** @import { Field, Values } from "./form.js" */
import { inPageWords } from "./api.js";
import { add, write } from "./dom.js";
import { addFields, valuesOf } from "./form.js";
import { sentence } from "./words.js";

/** @typedef {() => Promise<Outcome | unknown> | undefined} Action If it gives an outcome, that is shown. */

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {string[]} [lines] These say whom and what it is about.
 * @property {Field[]} [fields]
 * @property {Field[]} [more] These fields are folded away at first.
 * @property {string} confirm This is the text of the button that does it.
 * @property {boolean} [isGrave] The step is hard to undo, so the keyboard starts on Cancel.
 * @property {(values: Values) => Promise<Outcome | unknown>} act
 */

const TOAST_MS = 6000;
const toasts = add(document.body, "div", { class: "toasts", role: "alert" });

/**
 * @param {Element} parent
 * @param {string} label
 * @param {Action} action
 * @param {string} [kind] These are further classes, such as "primary".
 */
export function button(parent, label, action, kind = "") {
  const element = add(parent, "button", { class: `button ${kind}`, type: "button" }, label);
  element.addEventListener("click", () => whileBusy(element, async () => tell(await action())).catch(tellFailure));
  return element;
}

/**
 * Runs `act` when the form is sent, and shows any failure above its buttons.
 * @param {HTMLFormElement} form
 * @param {string} label
 * @param {(values: Values) => Promise<Outcome | unknown>} act
 * @param {string} [kind]
 * @returns {HTMLElement} This is the row of buttons.
 */
export function submitButton(form, label, act, kind = "primary") {
  const fault = add(form, "p", { class: "fault", role: "alert" });
  const row = add(form, "div", { class: "actions" });
  const submit = add(row, "button", { class: `button ${kind}`, type: "submit" }, label);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    write(fault, "");
    whileBusy(submit, async () => tell(await act(valuesOf(form)))).catch((/** @type {Error} */ failure) => {
      if (!form.isConnected) return tellFailure(failure);
      write(fault, sentence(failure.message));
      fault.scrollIntoView({ block: "center" });
    });
  });
  return row;
}

/** @param {Question} question @returns {undefined} */
export function ask({ title, lines = [], fields = [], more = [], confirm, isGrave = false, act }) {
  const { form, close } = openDialog(title, lines);
  addFields(form, fields);
  if (more.length > 0) addFields(folded(form, "More"), more);
  const answer = async (/** @type {Values} */ values) => {
    const outcome = await act(values).catch((/** @type {Error} */ failure) => {
      // The question was about a game that has changed since, so no other answer to it can be right.
      if (["StaleView", "GameChanged"].includes(failure.name)) close();
      throw failure;
    });
    close();
    return outcome;
  };
  const row = submitButton(form, confirm, answer, isGrave ? "danger" : "primary");
  const cancel = button(row, "Cancel", close);
  row.prepend(cancel);
  const first = /** @type {HTMLElement} */ (form.querySelector(fields.length > 0 ? "[name]" : "[type=submit]"));
  (isGrave && fields.length === 0 ? cancel : first).focus();
}

/** @param {string} title @param {string} advice @param {Link} link */
export function showLink(title, advice, { url, qr_code, fingerprint }) {
  const { form, close } = openDialog(title, [advice]);
  add(form, "img", { class: "code", src: qr_code, alt: "The link as a QR code" });
  addFields(form, [{ name: "link", label: "The link", value: url }]);
  form.querySelector("input")?.setAttribute("readonly", "");
  const warning = fingerprint
    ? `The browser will warn that it does not know the certificate. Its SHA-256 fingerprint is ${fingerprint}.`
    : url.startsWith("http:") && "Only this computer can open the link, because boardkeeper does not listen on the network.";
  add(form, "p", { class: "hint" }, warning || "");
  button(add(form, "div", { class: "actions" }), "Close", close, "primary").focus();
}

/** Adds a part of a form that is folded away. @param {Element} parent @param {string} title */
export function folded(parent, title) {
  const details = add(parent, "details");
  add(details, "summary", { class: "summary" }, title);
  return add(details, "div", { class: "form" });
}

/** @param {Error} failure */
export function tellFailure(failure) {
  toast([sentence(failure.message)], "refused", false);
}

/** @param {string} title @param {string[]} lines */
function openDialog(title, lines) {
  const dialog = add(document.body, "dialog", { class: "dialog", "aria-label": title });
  const form = add(dialog, "form", { class: "form", method: "dialog" });
  add(form, "h2", { class: "dialog-title" }, title);
  for (const line of lines) add(form, "p", {}, line);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
  /** @returns {undefined} */
  const close = () => {
    dialog.close();
    dialog.remove();
  };
  return { form, close };
}

/**
 * A second tap must not give a command twice. The button is not disabled for that, or it would lose the keyboard.
 * @param {Element} element
 * @param {() => Promise<void>} work
 */
async function whileBusy(element, work) {
  if (element.hasAttribute("aria-disabled")) return;
  element.setAttribute("aria-disabled", "true");
  toasts.replaceChildren();
  await work().finally(() => element.removeAttribute("aria-disabled"));
}

/** @param {Outcome | unknown} outcome */
function tell(outcome) {
  const { messages = [], warnings = [], notes = [] } = /** @type {Partial<Outcome>} */ (outcome ?? {});
  const lines = [...messages, ...warnings, ...notes];
  if (lines.length > 0) toast(lines.map(inPageWords), "", warnings.length + notes.length === 0);
}

/** @param {string[]} lines @param {string} kind @param {boolean} fades */
function toast(lines, kind, fades) {
  const MOST_LINES = 8;
  toasts.replaceChildren();
  const box = add(toasts, "div", { class: `toast ${kind}` });
  const rest = lines.length > MOST_LINES ? [`And ${lines.length - MOST_LINES} more.`] : [];
  add(box, "p", {}, [...lines.slice(0, MOST_LINES), ...rest].join("\n"));
  add(box, "button", { class: "button toast-close", type: "button" }, "OK").addEventListener("click", () => box.remove());
  if (fades) setTimeout(() => box.remove(), TOAST_MS);
}
