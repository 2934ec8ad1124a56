// The burst of sparks for a win. css/effects.css animates it.

import { find, html, prefersReducedMotion } from "./dom.js";

const SPARKS = 44;
const GOLDEN_ANGLE_DEGREES = 137.5; // spreads any number of sparks evenly round a circle
const LEAST_REACH_VMIN = 25;
const MOST_EXTRA_REACH_VMIN = 25;

/** Throw sparks over the stage, unless the player prefers less motion. */
export function celebrate() {
  if (prefersReducedMotion()) {
    return;
  }

  const burst = html("div", { class: "burst", "aria-hidden": true });
  for (let index = 0; index < SPARKS; index += 1) {
    const turn = index * GOLDEN_ANGLE_DEGREES;
    const reach = LEAST_REACH_VMIN + Math.random() * MOST_EXTRA_REACH_VMIN;
    burst.append(html("i", { "--turn": `${turn}deg`, "--reach": `${reach}vmin` }));
  }
  burst.addEventListener("animationend", () => burst.remove());
  find("#stage").append(burst);
}
