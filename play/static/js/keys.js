// Getting round a board by keyboard. The board is one tab stop; arrows and letters choose within it.

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SPELLING_MS = 1000;
let typed = { key: "", time: 0 };

function centre(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

function nearest(buttons, from, [across, down]) {
  const [x, y] = centre(from);
  const cost = (button) => {
    const [toX, toY] = centre(button);
    const ahead = (toX - x) * across + (toY - y) * down;
    const aside = Math.abs((toX - x) * down + (toY - y) * across);
    return ahead > from.offsetWidth / 4 ? ahead + 3 * aside : Infinity;
  };
  return buttons.reduce((best, button) => (cost(button) < cost(best) ? button : best), from);
}

export function makeOneTabStop(buttons) {
  const rest = (chosen) => buttons.forEach((button) => (button.tabIndex = button === chosen ? 0 : -1));
  rest(buttons[0]);
  for (const button of buttons) button.addEventListener("focus", () => rest(button));
}

/** Move the focus as a key asks, and say whether it did. Letters typed close together spell a long name. */
export function steer(buttons, key) {
  const at = buttons.indexOf(document.activeElement);
  let next;
  if (key in DIRECTIONS) next = at < 0 ? null : nearest(buttons, buttons[at], DIRECTIONS[key]);
  else {
    const named = (name) => buttons.find((button) => button.dataset.name === name.toLowerCase());
    const spelt = Date.now() - typed.time < SPELLING_MS && named(typed.key + key);
    next = spelt || named(key);
    typed = { key: spelt ? "" : key, time: Date.now() };
  }
  next?.focus();
  return Boolean(next);
}
