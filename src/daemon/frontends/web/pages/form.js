// Builds the fields of a form, and reads what was entered.

import { get } from "./api.js";
import { add, write } from "./dom.js";
import { sentence } from "./words.js";

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {"text" | "number" | "lines" | "tick" | "choice" | "list" | "control" | "file"} [type] A "control" is a time control.
 * @property {string} [value] A tick has "true" or "false".
 * @property {string} [hint]
 * @property {[value: string, label: string][]} [options] These are for a choice or a list.
 * @property {boolean} [required]
 */

/** @typedef {Record<string, string>} Values */

const USUAL_CONTROLS = ["3+2", "5+3", "10+5", "15+10", "25+10", "60+30", "90+30", "40/90+30, 30+30", "25 d5", "none"];
let lastId = 0;

/** @param {Element} form @param {Field[]} fields */
export function addFields(form, fields) {
  for (const field of fields) {
    if (field.type === "choice") addChoice(form, field);
    else if (field.type === "tick") addTick(form, field.label, { type: "checkbox", name: field.name }).checked = field.value === "true";
    else addInput(form, field);
  }
}

/**
 * Returns all but the files, without spaces around the texts.
 * @param {HTMLFormElement} form
 * @returns {Values}
 */
export function valuesOf(form) {
  /** @type {Values} */
  const values = {};
  for (const input of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"))) {
    if (input.type === "checkbox") values[input.name] = `${input.checked}`;
    else if (input.type === "radio" ? input.checked : input.type !== "file") values[input.name] = input.value.trim();
  }
  return values;
}

/** @param {Values} values @returns {Values} */
export const filledIn = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value !== ""));

/**
 * Returns those `values` that differ from what the form began with, so that nobody else's change is undone.
 * @param {Values} values
 * @param {Values} before
 * @returns {Values}
 */
export const changed = (values, before) =>
  Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== (before[name] ?? "")));

/** @type {Field} */
export const OTHER_SETTINGS = { name: "other", label: "Other settings", type: "lines", hint: "One on each line, such as default_time = 30m" };

/**
 * Replaces the text of the field for other settings by the keys and values that it has.
 * @param {Values} values
 * @returns {Values}
 */
export function withOtherSettings({ other = "", ...values }) {
  const lines = other.split("\n").filter((line) => line.trim() !== "");
  const pairs = lines.map((line) => line.split(/=(.*)/).slice(0, 2).concat("").slice(0, 2).map((part) => part.trim()));
  return { ...Object.fromEntries(pairs), ...values };
}

/** @param {Element} parent @param {string} label @param {Record<string, string>} attributes */
export function addTick(parent, label, attributes) {
  const row = add(parent, "label", { class: "choice" });
  const input = add(row, "input", { class: "tick", ...attributes });
  add(row, "bdi", {}, label);
  return input;
}

/** @param {Element} form @param {Field} field */
function addChoice(form, { name, label, value, options = [] }) {
  const group = add(form, "fieldset", { class: "field" });
  add(group, "legend", { class: "label" }, label);
  for (const [option, text] of options) addTick(group, text, { type: "radio", name, value: option, required: "" }).checked = option === value;
}

/** @param {Element} form @param {Field} field */
function addInput(form, { name, label, type = "text", value = "", hint = "", options = [], required = false }) {
  const [box, id] = [add(form, "div", { class: "field" }), `field-${++lastId}`];
  add(box, "label", { class: "label", for: id }, label);
  const attributes = { class: "input", id, name, autocomplete: "off", spellcheck: "false", "aria-describedby": `${id}-hint` };
  const input =
    type === "list" ? add(box, "select", attributes)
    : type === "lines" ? add(box, "textarea", { ...attributes, rows: "3" })
    : add(box, "input", { ...attributes, type: type === "control" ? "text" : type });
  for (const [option, text] of options) add(input, "option", { value: option }, text);
  Object.assign(input, { value, required });
  const help = add(box, "p", { class: "hint", id: `${id}-hint` }, hint);
  if (type !== "control") return;
  const usual = add(box, "datalist", { id: `${id}-list` });
  for (const control of USUAL_CONTROLS) add(usual, "option", { value: control });
  input.setAttribute("list", usual.id);
  const explain = async () => {
    const control = input.value;
    const words = control.trim() === "" ? hint : await inWords(control);
    if (input.value === control) write(help, words);
  };
  input.addEventListener("input", explain);
  explain();
}

/** @param {string} control */
async function inWords(control) {
  try {
    /** @type {{ in_words: string }[]} */
    const [{ in_words }] = await get("/time-control", { control });
    return sentence(in_words);
  } catch (failure) {
    return sentence(/** @type {Error} */ (failure).message);
  }
}
