// Playing by keyboard. The board is one tab stop, and arrows and letters choose within it.

import { find } from "./dom.js";

const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const LEAST_ADVANCE = 0.25; // in buttons' widths. Any less is beside, and not ahead.
const SIDEWAYS_COST = 3; // so that an arrow prefers a button straight ahead to a nearer one aside
const SPELLING_MS = 1000; // two letters typed within this time may spell one name

let lastTyped = { key: "", time: 0 };

/** Act on a key press: it may be a shortcut, or move the focus among the board's buttons. */
export function handleKey(event, boardButtons) {
  if (find("dialog[open]") || event.altKey) {
    return;
  }

  const shortcutButton = buttonForShortcut(event);
  if (shortcutButton) {
    shortcutButton.click();
    event.preventDefault();
    return;
  }
  if (hasCommandKey(event)) {
    return; // it is one of the browser's own shortcuts
  }

  const target = buttonToFocus(boardButtons, event.key);
  if (target) {
    target.focus();
    event.preventDefault();
  }
}

/** Let Tab stop at only one of these buttons: the one that last had the focus. */
export function makeOneTabStop(buttons) {
  function moveStopTo(chosen) {
    for (const button of buttons) {
      button.tabIndex = button === chosen ? 0 : -1;
    }
  }

  moveStopTo(buttons[0]);
  for (const button of buttons) {
    button.addEventListener("focus", () => moveStopTo(button));
  }
}

function hasCommandKey(event) {
  return event.ctrlKey || event.metaKey;
}

/** The button that a key press is a shortcut for, or null. */
function buttonForShortcut(event) {
  const key = event.key.toLowerCase();
  if (!hasCommandKey(event)) {
    return key === "?" ? find("#hint") : null;
  }
  if (key === "z") {
    return event.shiftKey ? find("#redo") : find("#undo");
  }
  if (key === "y") {
    return find("#redo");
  }
  return null;
}

/** The board's button that an arrow or a letter leads to, if any. */
function buttonToFocus(buttons, key) {
  const direction = ARROWS[key];
  if (!direction) {
    return buttonForLetter(buttons, key);
  }
  const focused = document.activeElement;
  if (!buttons.includes(focused)) {
    return null;
  }
  return nearestAhead(buttons, focused, direction);
}

/** The button that a letter names, alone or after the letter typed just before it. */
function buttonForLetter(buttons, key) {
  const now = Date.now();
  if (now - lastTyped.time < SPELLING_MS) {
    const spelt = buttonNamed(buttons, lastTyped.key + key);
    if (spelt) {
      lastTyped = { key: "", time: now };
      return spelt;
    }
  }
  lastTyped = { key, time: now };
  return buttonNamed(buttons, key);
}

function buttonNamed(buttons, name) {
  return buttons.find((button) => button.dataset.name === name.toLowerCase());
}

/** The nearest button in a direction on the screen, or `from` itself if there is none. */
function nearestAhead(buttons, from, direction) {
  const origin = centreOf(from);
  let nearest = from;
  let leastCost = Infinity;

  for (const button of buttons) {
    const centre = centreOf(button);
    const right = centre.x - origin.x;
    const down = centre.y - origin.y;
    const ahead = right * direction.x + down * direction.y;
    const aside = Math.abs(right * direction.y + down * direction.x);
    const cost = ahead + SIDEWAYS_COST * aside;

    const isAhead = ahead > LEAST_ADVANCE * from.offsetWidth;
    if (isAhead && cost < leastCost) {
      nearest = button;
      leastCost = cost;
    }
  }
  return nearest;
}

function centreOf(element) {
  const box = element.getBoundingClientRect();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}
