// Drawing one circle of the pencil game: its highlights, its face, and its spoken label.
// pencil.js says what a scene is, and css/pencil.css what each class looks like.

import { html, setClasses } from "./dom.js";
import { describeMarks, showMarks } from "./marks.js";

/** Bring the button of the circle with this index up to date. */
export function drawCircle(button, index, game, coach, scene) {
  const { view } = game;
  const circle = view.circles[index];
  const isOpen = circle.owner === null && game.canPlay;
  const isPointedAt = index === scene.pointed;

  setClasses(button, {
    circle: true,
    hole: index === view.hole,
    last: !view.over && index === view.record.moves.at(-1),
    near: circle.neighbours.includes(scene.pointed),
    pointed: isPointedAt,
    scored: scene.scored.includes(index),
    counting: scene.isCounting && index === scene.scored.at(-1),
    open: isOpen,
  });
  showMarks(button, index, coach.marks);

  const wouldBeWritten = isOpen && isPointedAt && !coach.isAsking;
  const hasGhost = wouldBeWritten || index === game.pendingMove;
  const look = lookOf(index, view, { hasGhost, isCoached: coach.isOn });

  // Rebuild only on a change, or its animation would restart and a click in progress be lost.
  const lookAsText = JSON.stringify(look);
  if (button.dataset.look !== lookAsText) {
    button.dataset.look = lookAsText;
    button.replaceChildren(...drawFace(circle.name, look));
  }

  const state = describeLook(look, game.seats) + describeMarks(index, coach.marks);
  const touches = circle.neighbours.map((other) => view.circles[other].name).join(", ");
  button.setAttribute("aria-label", `Circle ${circle.name}: ${state}. Touches ${touches}`);
  button.setAttribute("aria-disabled", !isOpen);
}

/**
 * All that decides what a circle's face shows.
 *
 * @returns {object} `isHole`, and three fields that may be null: `piece`, the `{seat, number}` that
 *   is written there; `ghost`, one that is about to be; and `sums`, each seat's sum round it.
 */
function lookOf(index, view, { hasGhost, isCoached }) {
  const { owner, number, sums } = view.circles[index];
  const isHole = index === view.hole;
  const isFilled = owner !== null;
  const touchesNumbers = sums[0] + sums[1] > 0;
  const showsSums = isCoached && touchesNumbers && !isFilled && !isHole;
  return {
    isHole,
    piece: isFilled ? { seat: owner, number } : null,
    ghost: hasGhost ? { seat: view.mover, number: view.next_number } : null,
    sums: showsSums ? sums : null,
  };
}

/** The elements inside a circle's button. */
function drawFace(name, { isHole, piece, ghost, sums }) {
  if (isHole) {
    return [html("span", { class: "vortex" })];
  }
  if (piece) {
    return [
      html("span", { class: `piece seat-${piece.seat}` }, piece.number),
      html("span", { class: "tag" }, name),
    ];
  }
  if (ghost) {
    return [html("span", { class: `piece ghost seat-${ghost.seat}` }, ghost.number)];
  }

  const blank = html("span", { class: "blank" }, html("span", { class: "letter" }, name));
  if (sums) {
    const chips = sums.map((sum, seat) => html("span", { class: `sum seat-${seat}` }, sum));
    blank.append(html("span", { class: "sums" }, chips));
  }
  return [blank];
}

/** A circle's face, in words for a screen reader. */
function describeLook({ isHole, piece, sums }, seats) {
  if (isHole) {
    return "the black hole";
  }
  if (piece) {
    return `${piece.number}, written by ${seats[piece.seat].name}`;
  }
  if (sums) {
    return `empty, sums: ${seats[0].name} ${sums[0]}, ${seats[1].name} ${sums[1]}`;
  }
  return "empty";
}
