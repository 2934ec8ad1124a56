// The words round the pencil game's board: the players' panels, the status line and the caption.
// pencil.js says what a scene is.

import { find, html, setText } from "./dom.js";
import { whose, winnerSentence } from "./players.js";
import { highestNumber } from "./triangle.js";

/** Bring the panels, the status and the caption up to date. */
export function drawWords(game, coach, scene) {
  find("#seats").replaceChildren(drawPanel(0, game, scene), drawPanel(1, game, scene));
  setText(find("#status"), statusText(game, scene));
  setText(find("#caption"), captionText(game, coach, scene));
}

/** Tell screen readers of the last move in the game's view. */
export function announceLastMove({ view, seats }) {
  const circle = lastWritten(view);
  let text = "";
  if (circle) {
    text = `${seats[circle.owner].name} wrote ${circle.number} in ${circle.name}.`;
  }
  setText(find("#spoken"), text);
}

/** The circle of the last move. Undefined before the first. */
function lastWritten(view) {
  return view.circles[view.record.moves.at(-1)];
}

/** The circle that the count has just reached. Undefined while the hole is opening. */
function lastScored(view, scene) {
  return view.circles[scene.scored.at(-1)];
}

// The players' panels

function drawPanel(seat, game, scene) {
  const { value, note, isLit } = game.view.over
    ? panelAtEnd(seat, game.view, scene)
    : panelInPlay(seat, game);

  const piece = html("span", { class: `piece seat-${seat}` }, value);
  const name = html("b", {}, game.seats[seat].name);
  const who = html("span", { class: "who" }, name, html("small", {}, note));
  const panel = html("div", { class: `seat side-${seat}` }, piece, who);
  panel.classList.toggle("lit", isLit);
  return panel;
}

/** In play a panel shows the seat's next number, and the mover's is lit. */
function panelInPlay(seat, { view, base }) {
  const isMover = seat === view.mover;
  const numbersWritten = view.circles.filter((circle) => circle.owner === seat).length;
  if (numbersWritten === highestNumber(base.rules.rows)) {
    return { value: "✓", note: "all written", isLit: isMover };
  }
  const note = isMover ? "to write now" : "to write next";
  return { value: numbersWritten + 1, note, isLit: isMover };
}

/** At the end a panel shows the seat's sum so far. The one added to is lit, then the winner's. */
function panelAtEnd(seat, view, scene) {
  const terms = [];
  let sum = 0;
  for (const index of scene.scored) {
    const circle = view.circles[index];
    if (circle.owner === seat) {
      terms.push(circle.number);
      sum += circle.number;
    }
  }

  let note = terms.join(" + ");
  if (terms.length === 0) {
    note = scene.isCounting ? "nothing yet" : "nothing lost";
  }
  const litSeat = scene.isCounting ? lastScored(view, scene)?.owner : view.winner;
  return { value: sum, note, isLit: seat === litSeat };
}

// The status line, above the board

function statusText(game, scene) {
  if (!game.view.over) {
    return statusInPlay(game);
  }
  if (scene.isCounting) {
    return statusOfCount(game, scene);
  }
  return statusOfResult(game);
}

function statusInPlay(game) {
  const { view } = game;
  const mover = game.seats[view.mover];
  const number = view.next_number;
  const shownPly = view.record.moves.length;

  if (game.isStudied) {
    return `${whose(mover)} turn to write ${number}`;
  }
  if (game.paused && shownPly === game.judgedAt) {
    return `Your answer: circle ${lastWritten(view).name}`;
  }
  if (game.isPersonsTurn(shownPly)) {
    return `${whose(mover)} turn: write ${number}`;
  }
  if (game.paused) {
    return `Paused: ${mover.name} writes ${number} next`;
  }
  return `${mover.name} is placing ${number}…`;
}

function statusOfCount({ view, seats }, scene) {
  const circle = lastScored(view, scene);
  if (!circle) {
    return "The black hole opens…";
  }
  const owner = seats[circle.owner];
  const owners = owner.you ? "your" : `${owner.name}'s`;
  return `It swallows ${owners} ${circle.number}`;
}

function statusOfResult({ view, seats }) {
  const { sums } = view.circles[view.hole];
  const { winner } = view;
  if (winner === null) {
    return `A draw: ${sums[0]} each`;
  }
  const loser = 1 - winner;
  return `${winnerSentence(seats[winner])} ${sums[winner]} is less than ${sums[loser]}`;
}

// The caption, below the board

function captionText({ view, seats, canPlay }, coach, scene) {
  if (view.over) {
    return scene.isCounting ? "Counting round the hole, from the top." : "The lower sum wins.";
  }
  if (scene.pointed === null) {
    return "Point at a circle to see its neighbours.";
  }

  const { name, owner, neighbours, sums } = view.circles[scene.pointed];
  const isEmpty = owner === null;
  let text = `Circle ${name} touches ${neighbours.length} circles.`;
  if (isEmpty && coach.isOn) {
    text = `If ${name} is the hole: ${seats[0].name} ${sums[0]}, ${seats[1].name} ${sums[1]}.`;
  }
  if (isEmpty && canPlay && scene.tapped === scene.pointed) {
    text += " Tap again to write.";
  }
  return text;
}
