// The coach in a puzzle: it sets the task, and judges the answer by a review.

import { Coach, paragraph } from "./coach.js";

/** A coach that is always on, and gives a `verdict` once the puzzle has been answered. */
export class PuzzleCoach extends Coach {
  get isOn() {
    return true;
  }

  /** Judge the answer if it has just been given, and otherwise say what to do. */
  greet() {
    const { ready, isOver, ply, firstPly, judgedAt, kind } = this.game;
    this.verdict = null;

    const isAnswered = isOver || (ready && ply === judgedAt);
    if (isAnswered) {
      this.consult("review", "Let's see…", (review) => this.#judge(review));
    } else if (judgedAt && ply > firstPly) {
      this.say([paragraph("Now play it out.", "lead")]);
    } else {
      this.say([paragraph(this.lobby.options[kind].puzzles.task, "lead")]);
    }
  }

  /** Give the verdict: a puzzle is solved if the review finds no mistake of the player's. */
  #judge({ summary, mistakes, remarks }) {
    const isPlayers = (remark) => this.game.isPersonsTurn(remark.ply);
    const mistake = mistakes.find(isPlayers);

    if (mistake) {
      this.verdict = "failed";
      const wasLastMove = mistake.ply === this.game.ply - 1;
      const marks = wasLastMove ? { slips: [mistake.move] } : {};
      this.say([paragraph("Not quite.", "lead"), paragraph(mistake.why || summary)], marks);
    } else {
      this.verdict = "solved";
      const remark = remarks.find(isPlayers);
      this.say([paragraph("Solved!", "lead"), paragraph(remark?.why || summary)]);
    }
  }
}
