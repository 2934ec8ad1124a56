// Finding, building and changing elements. Strings always become text, never markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** The first element that matches a CSS selector, or null. */
export function find(selector, within = document) {
  return within.querySelector(selector);
}

/** An array of the elements that match a CSS selector. */
export function findAll(selector, within = document) {
  return [...within.querySelectorAll(selector)];
}

/**
 * Build an HTML element.
 *
 * @param {string} tag
 * @param {object} attributes - A function becomes a listener for the event of that name, and a
 *   name such as `--x` becomes a CSS variable.
 * @param {...*} children - Elements, strings, numbers, or arrays of those. A null is left out.
 */
export function html(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  setAttributes(element, attributes);
  appendChildren(element, children);
  return element;
}

/** Build an SVG element, from the same arguments as `html`. */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS(SVG_NAMESPACE, tag);
  setAttributes(element, attributes);
  appendChildren(element, children);
  return element;
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name, value);
    } else if (name.startsWith("--")) {
      element.style.setProperty(name, value);
    } else {
      element.setAttribute(name, value);
    }
  }
}

function appendChildren(element, children) {
  for (const child of children.flat()) {
    if (child || child === 0) {
      element.append(child);
    }
  }
}

/** Set an element's text if it differs. Screen readers repeat a live region at every write. */
export function setText(element, text) {
  if (element.textContent !== text) {
    element.textContent = text;
  }
}

/** Add or remove each class that `flags` names, as its value is true or false. */
export function setClasses(element, flags) {
  for (const [name, isOn] of Object.entries(flags)) {
    element.classList.toggle(name, Boolean(isOn));
  }
}

/** Whether the player has asked their system for less animation. */
export function prefersReducedMotion() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}
