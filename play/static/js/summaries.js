// A few words on a whole game: its title, and how it stands.

/** The name of a puzzle's grade, which is counted from 1. Undefined if there is no such grade. */
export function gradeName(options, kind, grade) {
  const names = Object.keys(options[kind].puzzles.grades);
  return names[grade - 1];
}

/** A game's title, such as "Blue against Orange, 6 rows" or "Deal 2, no wrap". */
export function titleOf(options, record, seats) {
  const grade = gradeName(options, record.game, record.puzzle);
  if (grade) {
    return `${grade} ${record.game} puzzle`;
  }
  if (record.game === "pencil") {
    return pencilTitle(record, seats);
  }
  return solitaireTitle(record);
}

function pencilTitle(record, [first, second]) {
  const secondName = second.you ? "you" : originalName(second);
  return `${originalName(first)} against ${secondName}, ${record.rules.rows} rows`;
}

function solitaireTitle({ start, rules, agents }) {
  const source = start?.deal ? `Deal ${start.deal}` : nameBoard(agents);
  const parts = [source];
  if (rules.hidden) {
    parts.push("hidden cards");
  }
  if (!rules.wrap) {
    parts.push("no wrap");
  }
  if (agents) {
    parts.push(`played by ${agents[0]}`);
  }
  return parts.join(", ");
}

function nameBoard(agents) {
  return agents ? "A board" : "Your own board";
}

/** How far a saved game has got and who is next, or how it ended. */
export function standingOf({ game, moves, ending }, seats) {
  if (ending) {
    return game === "solitaire" ? solitaireEnding(ending) : pencilEnding(ending, seats);
  }

  const progress = moves.length === 1 ? "1 move" : `${moves.length} moves`;
  if (game === "solitaire") {
    return progress;
  }
  const mover = seats[moves.length % 2];
  const whoseTurn = mover.you ? "your" : `${originalName(mover)}'s`;
  return `${progress}, ${whoseTurn} turn`;
}

function solitaireEnding(ending) {
  if (ending.cards_left) {
    return `Stuck with ${ending.cards_left} left`;
  }
  return "Won";
}

function pencilEnding(ending, seats) {
  if (ending.winner === null) {
    return "A draw";
  }
  return `${originalName(seats[ending.winner])} won`;
}

/** The name of the player that the game was begun with, even if a stand-in now has the seat. */
function originalName(seat) {
  return seat.replaces ?? seat.name;
}
