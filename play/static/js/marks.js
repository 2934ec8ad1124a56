// The coach's marks on the board. css/coach.css draws them.
//
// An object of marks may have any of these, each given as moves:
//   best      the move that the coach would make
//   answers   those that answer the coach's question
//   slips     those that were mistakes

import { setClasses } from "./dom.js";

/** Put on a move's button the marks that point at it, and take off any others. */
export function showMarks(button, move, { best, answers = [], slips = [] }) {
  setClasses(button, {
    best: move === best,
    answer: answers.includes(move),
    slip: slips.includes(move),
  });
}

/** The marks on a move, in words to add to its label for a screen reader. Often "". */
export function describeMarks(move, { best, slips = [] }) {
  let words = "";
  if (move === best) {
    words += ", the coach's choice";
  }
  if (slips.includes(move)) {
    words += ", a mistake";
  }
  return words;
}
