// How each game is taught: its aim, and tips for playing it well.

const PENCIL_AIM =
  "The last empty circle is the black hole. " +
  "Keep your big numbers away from it: the lower sum wins.";
const PENCIL_TIPS = [
  "Any empty circle could be the black hole, so watch both sums round each one.",
  "Is one circle very bad for you? Fill it, and it can never be the hole.",
  "Hide your big numbers where the circles round them are already full.",
  "Corners and edges touch fewer circles, but keep an eye on the gaps beside them.",
  "Only the difference counts. A hole by your 2 is fine if it touches their 9 too.",
];

const SOLITAIRE_RULE = "Play a card that is one higher or one lower than the card in the hole.";
const WRAP_AIM = "Can you clear them all?";
const NO_WRAP_AIM = "King and ace don't join. How many can you play?";
const SOLITAIRE_TIPS = [
  "Look for a long chain before you start: 5, 6, 7, 6, 5, 4…",
  "Before you play a card, find the one that you will play after it.",
  "Keep lots of different numbers on top, most of all those near the hole's.",
];
const OPEN_TIP = "Need a card soon? See how deep it is buried.";
const HIDDEN_TIP = "Two cards with the same number? Take one that turns up a new card.";
const WRAP_TIP = "Save some aces and kings: they are the bridge from high cards to low ones.";
const NO_WRAP_TIP = "An ace or a king is a turning point: only a 2 or a queen can follow it.";

/** What the player is trying to do in a record's game. */
export function aimOf(record) {
  if (record.game === "pencil") {
    return PENCIL_AIM;
  }
  const aim = record.rules.wrap ? WRAP_AIM : NO_WRAP_AIM;
  return `${SOLITAIRE_RULE} ${aim}`;
}

/** The tips that suit a record's game and rules. */
export function tipsFor(record) {
  if (record.game === "pencil") {
    return PENCIL_TIPS;
  }
  const buriedTip = record.rules.hidden ? HIDDEN_TIP : OPEN_TIP;
  const lastTip = record.rules.wrap ? WRAP_TIP : NO_WRAP_TIP;
  return [...SOLITAIRE_TIPS, buriedTip, lastTip];
}
