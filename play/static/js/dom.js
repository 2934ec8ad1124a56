// Building elements. Strings always become text, never markup.

export const find = (selector, within = document) => within.querySelector(selector);
export const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];
export const prefersStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

/** An attribute that is a function becomes a listener, and one named `--x` a CSS variable. */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Screen readers repeat a live region whenever it is written, so write only changes. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function notify(text) {
  find("#notice").hidden = !text;
  find("#notice span").textContent = text;
}

/** Tell the player what went wrong, unless it is only that they have moved on. */
export function report(error) {
  if (error.name !== "AbortError") notify(error.message);
}

export function celebrate(stage) {
  if (prefersStill()) return;
  const sparks = Array.from({ length: 44 }, (_, index) =>
    html("i", { "--turn": `${index * 137.5}deg`, "--reach": `${25 + Math.random() * 25}vmin` }),
  );
  const burst = html("div", { class: "burst", "aria-hidden": true, animationend: () => burst.remove() }, sparks);
  stage.append(burst);
}
