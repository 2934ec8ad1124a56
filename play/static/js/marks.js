// The coach's marks on the board. css/coach.css draws them.
//
// An object of marks may have any of these, each given as moves:
//   best      the move that the coach would make
//   answers   those that answer the coach's question
//   slips     those that were mistakes
//   played    the move that was made, where it gets neither praise nor blame

import { setClasses } from "./dom.js";

/** Put on a move's button the marks that point at it, and take off any others. */
export function showMarks(button, move, { best, answers = [], slips = [], played }) {
  setClasses(button, {
    best: move === best,
    answer: answers.includes(move),
    slip: slips.includes(move),
    played: move === played,
  });
}

/** The marks on a move, in words to add to its label for a screen reader. Often "". */
export function describeMarks(move, { best, slips = [], played }) {
  let words = "";
  if (move === best) {
    words += ", the coach's choice";
  }
  if (slips.includes(move)) {
    words += ", a mistake";
  }
  if (move === played) {
    words += ", the move that was made";
  }
  return words;
}
