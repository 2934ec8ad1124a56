// Telling the player of trouble. A notice ends when the player moves on.

import { find } from "./dom.js";

/** Show a notice beside the coach, in place of any other. */
export function notify(text) {
  find("#notice").hidden = !text;
  find("#notice span").textContent = text;
}

/** Take away the notice, if there is one. */
export function clearNotice() {
  notify("");
}

/** Whether an error means only that the player has moved on, and a request was dropped. */
export function isAbort(error) {
  return error.name === "AbortError";
}

/** Tell the player what went wrong, unless it is only that they have moved on. */
export function report(error) {
  if (!isAbort(error)) {
    notify(error.message);
  }
}

/** Show or hide the warning that the server is not answering. */
export function showStall(isStalled) {
  const warning = find("#offline");
  // An open dialog would cover the warning's usual place.
  const place = find("dialog[open] footer") ?? find(".notices");
  place.prepend(warning);
  warning.hidden = !isStalled;
}
