// Elements are made and filled only here, and only with text, so a name can never be read as markup.

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string>} [attributes]
 * @returns {Element}
 */
export function add(parent, tag, attributes = {}) {
  const drawn = tag === "svg" || parent instanceof SVGElement;
  const child = drawn
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  return parent.appendChild(child);
}

/**
 * Sets an element's text only if it has changed, because a screen reader would otherwise say it again.
 * @param {Element} element
 * @param {string} text
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
export function set(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}
