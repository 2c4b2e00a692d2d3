// Elements are made and filled only here, and only with text, so a name can never be read as markup.

/** From this many characters on, a text is set in smaller type where space is short. */
const LONG_NAME = 28;

/**
 * @template {string} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {string} [text]
 * @returns {Tag extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[Tag] : SVGElement}
 */
export function add(parent, tag, attributes = {}, text = "") {
  const drawn = tag === "svg" || parent instanceof SVGElement;
  const child = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return /** @type {ReturnType<typeof add<Tag>>} */ (parent.appendChild(child));
}

/**
 * Sets an element's text only if it has changed, because a screen reader would otherwise say it again.
 * @param {Element} element
 * @param {string} text
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {Element} element @param {string} name */
export function writeName(element, name) {
  write(element, name);
  element.classList.toggle("long", name.length >= LONG_NAME);
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
export function set(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

/** @param {Element} element @param {unknown} isShown */
export function showIf(element, isShown) {
  element.toggleAttribute("hidden", !isShown);
}

/**
 * Returns a function that fills `parent` anew, but only when it is given other data than last time. If the keyboard
 * was on a control there, it goes back to the one with the same text.
 * @template T
 * @param {HTMLElement} parent
 * @param {(data: T) => void} fill
 * @returns {(data: T) => void}
 */
export function redrawing(parent, fill) {
  /** @type {string | undefined} */
  let drawn;
  return (data) => {
    const now = JSON.stringify(data);
    if (now === drawn) return;
    drawn = now;
    const focused = parent.contains(document.activeElement) ? document.activeElement : null;
    parent.replaceChildren();
    fill(data);
    if (focused) refocus(parent, focused);
  };
}

/** @param {HTMLElement} parent @param {Element} former */
function refocus(parent, former) {
  const controls = /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(former.tagName)]);
  const same = controls.find((control) => control.textContent === former.textContent);
  // Another button must not take the place of one that has gone, or a second press would give another command.
  const nearby = parent.closest("li, main");
  if (!same) nearby?.setAttribute("tabindex", "-1");
  (same || /** @type {HTMLElement | null} */ (nearby))?.focus({ preventScroll: true });
}

/**
 * Puts a list's items into this order. The one that has the keyboard is never moved, since it would lose it.
 * @param {Element} list
 * @param {Element[]} items
 */
export function arrange(list, items) {
  items.forEach((item, index) => {
    if (item.contains(document.activeElement)) {
      while (list.children[index] !== item) list.append(list.children[index]);
    } else if (list.children[index] !== item) {
      list.insertBefore(item, list.children[index]);
    }
  });
}
