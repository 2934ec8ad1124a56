// The coach in a puzzle: it sets the task, and judges the answer by a review.
// Its words are about the position on show. What happened earlier is left to "See why".

import { Coach, paragraph } from "./coach.js";

const EARLIER_MISTAKE = "An earlier move gave up the win. “See why” goes back to it.";
const EARLIER_TRAP = "You avoided a trap on the way. “See why” goes back to it.";
const PLAY_IT_OUT = "Now play it out.";

/** A coach that is always on, and gives a `verdict` once the puzzle has been answered. */
export class PuzzleCoach extends Coach {
  #judged = null; // the last answer that was reviewed, as {moves, review}

  get isOn() {
    return true;
  }

  /** Judge the answer if it has been given, and otherwise say what to do. */
  greet() {
    const { game } = this;
    const moves = this.#answer();
    this.verdict = null;

    if (moves === null) {
      this.say([paragraph(this.lobby.options[game.kind].puzzles.task, "lead")]);
    } else if (moves.join() === this.#judged?.moves.join()) {
      this.#giveVerdict(this.#judged.review);
    } else {
      const onReply = (review) => {
        this.#judged = { moves, review };
        this.#giveVerdict(review);
      };
      this.consult("review", "Let's see…", onReply, { ...game.record, moves });
    }
  }

  /** The moves up to the end of the player's answer, or null if it is still to be given. */
  #answer() {
    const { line, ply, judgedAt, isOver } = this.game;
    if (judgedAt === null) {
      return isOver ? line : null;
    }
    return ply >= judgedAt ? line.slice(0, judgedAt) : null;
  }

  /** A puzzle is solved if the review finds no mistake of the player's. */
  #giveVerdict({ summary, mistakes, remarks }) {
    const isPlayers = (remark) => this.game.isPersonsTurn(remark.ply);
    const mistake = mistakes.find(isPlayers);
    const remark = mistake ?? remarks.find(isPlayers);

    this.verdict = mistake ? "failed" : "solved";
    const heading = paragraph(mistake ? "Not quite." : "Solved!", "lead");
    if (!remark) {
      this.say([heading, paragraph(summary)]);
      return;
    }

    this.moment = { ply: remark.ply };
    const wasLastMove = remark.ply === this.game.ply - 1;
    const marks = mistake && wasLastMove ? { slips: [mistake.move] } : {};
    this.say([heading, paragraph(this.#wordsFor(remark, wasLastMove))], marks);
  }

  #wordsFor(remark, wasLastMove) {
    const { judgedAt, isOver } = this.game;
    const isSolved = this.verdict === "solved";
    if (judgedAt === null) {
      if (isSolved) {
        return EARLIER_TRAP;
      }
      return wasLastMove ? remark.why : EARLIER_MISTAKE;
    }

    const onlyWin = `Only ${this.nameMove(remark.move)} wins.`;
    if (wasLastMove) {
      return isSolved ? `${onlyWin} ${remark.why}`.trim() : remark.why;
    }
    if (!isOver) {
      return PLAY_IT_OUT;
    }
    return isSolved ? "Your first move was the one that wins." : "Your first move gave up the win.";
  }
}
