// What playing cards are called.
// A card is two letters, its rank and then its suit, such as "TC" for the 10 of clubs.
// A pasted board may leave its suits unknown.

export const RANKS = "A23456789TJQK";
export const FACE_DOWN = "??";

const RANK_WORDS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
const SUIT_WORDS = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const SUIT_SYMBOLS = { C: "♣", D: "♦", H: "♥", S: "♠" };
const RED_SUITS = ["D", "H"];

/** Whether this is the letter of one of the four suits. */
export function isKnownSuit(suit) {
  return suit in SUIT_WORDS;
}

/** Whether a card is a heart or a diamond. */
export function isRed(card) {
  const suit = card[1];
  return RED_SUITS.includes(suit);
}

/** A rank as it is printed on a card: "7", "10" or "Q". */
export function rankLabel(rank) {
  return rank === "T" ? "10" : rank;
}

/** A rank as it is spoken: "7", "10" or "queen". */
export function rankWord(rank) {
  return RANK_WORDS[rank] ?? rank;
}

/** A card in short: "10♣". */
export function cardLabel(card) {
  const [rank, suit] = card;
  const symbol = SUIT_SYMBOLS[suit] ?? "";
  return rankLabel(rank) + symbol;
}

/** A card in words: "queen of hearts". */
export function cardName(card) {
  if (card === FACE_DOWN) {
    return "a face-down card";
  }
  const [rank, suit] = card;
  if (!isKnownSuit(suit)) {
    return rankWord(rank);
  }
  return `${rankWord(rank)} of ${SUIT_WORDS[suit]}`;
}
