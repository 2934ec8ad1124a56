// A review's strip: a bar for each position, which shows how the game stood, under a slider.
// Steps and moments are those of review.js.

import { find, findAll, html } from "./dom.js";

// The server gives each result for the first seat.
const RESULT_FOR_SECOND_SEAT = { win: "loss", draw: "draw", loss: "win", unknown: "unknown" };
const BAR_HEIGHTS = { win: 1, draw: 0.6, loss: 0.25, unknown: 0.1 };
const SIGNS = { good: "★", mistake: "?", note: "•" };
const LOWEST_CHANCE_BAR = 0.08; // so that a small chance can be told from none

/** Whether a moment praises its move ("good"), blames it ("mistake"), or does neither ("note"). */
export function toneOf(moment) {
  if (moment.kind) {
    return "note";
  }
  return moment.better === null ? "good" : "mistake";
}

/** Draw the strip for a game's review, and let its slider move through the game. */
export function drawStrip(game, review, moments) {
  const { bars, legend } = chooseChart(review, game.seats);

  for (const [index, bar] of bars.entries()) {
    const moment = moments.find((each) => each.ply === game.firstPly + index);
    if (moment) {
      bar.append(html("b", {}, SIGNS[toneOf(moment)]));
    }
  }
  find("#strip .bars").replaceChildren(...bars);
  find("#strip .legend").replaceChildren(...legend);

  const slider = find("#strip input");
  slider.min = game.firstPly;
  slider.max = game.line.length;
  slider.oninput = () => game.seek(Number(slider.value));
}

/** Move the slider and the outline to the game's current position, whose step is given. */
export function pointStripAt(game, step) {
  const slider = find("#strip input");
  const spokenValue = `After ${game.ply} of ${game.line.length} moves. ${step.text}`;
  slider.value = game.ply;
  slider.setAttribute("aria-valuetext", spokenValue);

  for (const [index, bar] of findAll("#strip .bars > i").entries()) {
    bar.classList.toggle("here", game.firstPly + index === game.ply);
  }
}

/** The bars and the legend that say most about a review. */
function chooseChart({ steps, hindsight }, seats) {
  if (steps.some((step) => step.chance > 0)) {
    return chartOfChances(steps);
  }
  // A solitaire that could never be won is measured in cards, and not by its result.
  if (steps[0].cards) {
    return chartOfCards(steps, hindsight);
  }
  return hindsight ? chartOfHindsight(steps) : chartOfResults(steps, seats);
}

/** Bars for the chance of winning a hidden solitaire, from what the player could see. */
function chartOfChances(steps) {
  const bars = steps.map(({ chance }) => {
    if (chance === undefined) {
      return drawBar("unknown", BAR_HEIGHTS.unknown);
    }
    return drawBar("win", chance > 0 ? Math.max(chance, LOWEST_CHANCE_BAR) : 0);
  });

  const legend = [legendKey("win", "the chance of winning")];
  if (steps[0].chance === undefined) {
    legend.unshift(legendKey("unknown", "too early to tell"));
  }
  return { bars, legend };
}

/** Bars for where a hidden solitaire could be won face up. None is red, since none is blame. */
function chartOfHindsight(steps) {
  const bars = steps.map((step) => drawBar("hindsight", step.result === "win" ? 1 : 0));
  const legend = [legendKey("hindsight", "in hindsight, it could still be won")];
  return { bars, legend };
}

/** Bars for the cards that could still be played, as shares of those at the start. */
function chartOfCards(steps, isHindsight) {
  const mostCards = steps[0].cards;
  const bars = steps.map((step) => drawBar("cards", (step.cards ?? 0) / mostCards));
  const words = isHindsight
    ? "in hindsight, the most cards it could come to"
    : "the most cards that the game could still come to";
  return { bars, legend: [legendKey("cards", words)] };
}

/** Bars for the result with best play: for "you" if there is one, or else for the first seat. */
function chartOfResults(steps, seats) {
  const isForSecondSeat = Boolean(seats[1]?.you);
  const bars = steps.map((step) => {
    const result = isForSecondSeat ? RESULT_FOR_SECOND_SEAT[step.result] : step.result;
    return drawBar(result, BAR_HEIGHTS[result]);
  });

  const viewer = isForSecondSeat ? seats[1] : seats[0];
  const viewerName = viewer.you ? "you" : viewer.name;
  const legend = [`For ${viewerName}:`, legendKey("win", "won")];
  if (seats.length > 1) {
    legend.push(legendKey("draw", "drawn"));
  }
  legend.push(legendKey("loss", "lost"));
  if (steps.some((step) => step.result === "unknown")) {
    legend.push(legendKey("unknown", "not known"));
  }
  return { bars, legend };
}

/** One bar, coloured by its CSS class and filled to a height from 0 to 1. */
function drawBar(className, height) {
  return html("i", { class: className, "--size": height });
}

function legendKey(className, words) {
  return html("span", { class: className }, words);
}
