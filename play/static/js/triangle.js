// The shape of the pencil game's board, for the screen and for paper.
// The unit is the distance between the centres of two circles that touch.

export const USUAL_ROWS = 6;
export const RADIUS = 0.5;

const ROW_HEIGHT = Math.sqrt(3) / 2; // that of an equilateral triangle

/** The height of a board. Its width is the number of its rows. */
export function boardHeight(rows) {
  return 2 * RADIUS + (rows - 1) * ROW_HEIGHT;
}

/** A circle's centre, from the board's top left corner. Rows and places are counted from 0. */
export function circleCentre(rows, row, place) {
  const middle = rows / 2;
  return {
    x: middle + place - row / 2,
    y: RADIUS + row * ROW_HEIGHT,
  };
}

/** The last number that each player writes on a board. */
export function highestNumber(rows) {
  const circles = (rows * (rows + 1)) / 2;
  return Math.floor(circles / 2);
}
