// A review's strip: a bar for each position, which shows how the game stood, under a slider.
// Steps and moments are those of review.js.

import { find, findAll, html } from "./dom.js";

// The server gives each result for the first seat.
const RESULT_FOR_SECOND_SEAT = { win: "loss", draw: "draw", loss: "win", unknown: "unknown" };
const BAR_HEIGHTS = { win: 1, draw: 0.6, loss: 0.25, unknown: 0.1 };

/** Whether a moment praises its move, and so offers no better one. */
export function isPraise(moment) {
  return moment.better === null;
}

/** Draw the strip for a game's review, and let its slider move through the game. */
export function drawStrip(game, steps, moments) {
  // A solitaire that could never be won is measured in cards, and not by its result.
  const countsCards = Boolean(steps[0].cards);
  const { bars, legend } = countsCards ? chartOfCards(steps) : chartOfResults(steps, game.seats);

  for (const [index, bar] of bars.entries()) {
    const moment = moments.find((each) => each.ply === game.firstPly + index);
    if (moment) {
      bar.append(html("b", {}, isPraise(moment) ? "★" : "?"));
    }
  }
  find("#strip .bars").replaceChildren(...bars);
  find("#strip .legend").replaceChildren(...legend);

  const slider = find("#strip input");
  slider.min = game.firstPly;
  slider.max = game.line.length;
  slider.oninput = () => game.seek(Number(slider.value));
  find("#strip").hidden = false;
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

/** Bars for the cards that could still be played, as shares of those at the start. */
function chartOfCards(steps) {
  const mostCards = steps[0].cards;
  const bars = steps.map((step) => drawBar("cards", (step.cards ?? 0) / mostCards));
  const legend = [legendKey("cards", "the most cards that the game could still come to")];
  return { bars, legend };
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
