// Saying what a server that has just started is still making ready. play/warm_up.py does that.

import { ask, expectDelays, wait } from "./api.js";
import { findAll, setText } from "./dom.js";

const POLL_MS = 1000;
const MOST_NAMED = 2;

/** Keep each ".preparing" line up to date, until the server is ready. */
export async function showWhatIsPreparing() {
  while (true) {
    const { preparing } = await ask("status");
    const isReady = preparing.length === 0;
    expectDelays(!isReady);
    for (const line of findAll(".preparing")) {
      line.hidden = isReady;
      line.title = preparing.join(", ");
      // In a dialog there is room to say whether the player's choice is among them.
      setText(line, sentence(preparing, line.closest("dialog") ? Infinity : MOST_NAMED));
    }
    if (isReady) {
      return;
    }
    await wait(POLL_MS);
  }
}

function sentence(names, mostNamed) {
  const named = names.slice(0, mostNamed).join(", ");
  const others = names.length - mostNamed;
  return `Still getting ready: ${named}${others > 0 ? ` and ${others} more` : ""}.`;
}
