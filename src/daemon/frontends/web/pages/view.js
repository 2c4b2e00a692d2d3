// Parts that several views have.

import { diagram } from "./diagram.js";
import { add, write } from "./dom.js";

/** @param {Element} parent @param {string} heading */
export function viewTop(parent, heading) {
  const view = add(parent, "div", { class: "view" });
  const top = add(view, "header", { class: "view-top" });
  const title = add(top, "h1", { class: "view-title" }, heading);
  return { view, title, subtitle: add(top, "p", { class: "faint" }), state: add(top, "p", { class: "view-state" }) };
}

/** @param {Element} parent @param {string} title */
export function panel(parent, title) {
  const box = add(parent, "section", { class: "panel" });
  add(box, "h2", { class: "panel-title" }, title);
  return box;
}

/**
 * Adds a line of a list. With `href`, the whole line is a link.
 * @param {Element} list
 * @param {{ start?: string, text: string, note?: string, href?: string }} parts
 */
export function row(list, { start, text, note = "", href }) {
  const item = add(list, "li");
  const line = href ? add(item, "a", { class: "row", href }) : add(item, "div", { class: "row" });
  if (start) add(line, "span", { class: "row-start" }, start);
  const main = add(line, "span", { class: "row-main" });
  add(main, "bdi", {}, text);
  add(main, "span", { class: "row-note" }, note);
  return line;
}

/** Adds a diagram with a line above it. @param {Element} parent @param {string} title */
export function position(parent, title) {
  const box = add(parent, "figure", { class: "position" });
  const caption = add(box, "figcaption", { class: "position-title" });
  const draw = diagram(box, "white", { title, hasCoordinates: true });
  return {
    /** @param {Parameters<typeof draw>[0]} picture @param {string} text */
    show(picture, text) {
      write(caption, text);
      draw(picture);
    },
  };
}
