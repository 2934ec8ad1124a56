// Making a double click or a double tap do one thing, and not two.

const DOUBLE_TAP_MS = 400;

/** Swallows the second half of a double click within an area, if the first half did something. */
export class DoubleClickGuard {
  #isByFinger = false;
  #lastClick = null; // {button, time}
  #actedClick = null; // the last click that was let through, if it did something

  constructor(area) {
    // Capturing, so that the guard hears of a click before the button does.
    area.addEventListener("pointerdown", (event) => this.#notePointer(event), { capture: true });
    area.addEventListener("click", (event) => this.#checkClick(event), { capture: true });
  }

  /** Note that the last click did something, which its second half must not do again. */
  noteAction() {
    this.#actedClick = this.#lastClick;
  }

  #notePointer(event) {
    this.#isByFinger = event.pointerType !== "mouse";
  }

  #checkClick(event) {
    this.#lastClick = { button: event.target.closest("button"), time: event.timeStamp };
    if (this.#isSecondHalf(event)) {
      event.stopPropagation();
    } else {
      this.#actedClick = null;
    }
  }

  #isSecondHalf(event) {
    if (!this.#actedClick || isFromKeyboard(event)) {
      return false;
    }
    if (!this.#isByFinger) {
      return isRepeatClick(event);
    }
    const isSameButton = this.#lastClick.button === this.#actedClick.button;
    const elapsedMs = this.#lastClick.time - this.#actedClick.time;
    return isSameButton && elapsedMs < DOUBLE_TAP_MS;
  }
}

/** Whether a click was made by a key or a script. A click's `detail` counts a pointer's presses. */
export function isFromKeyboard(click) {
  return !click.detail;
}

/** Whether a click is the second, or later, of a quick run. */
export function isRepeatClick(click) {
  return click.detail > 1;
}
