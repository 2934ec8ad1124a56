// What circles and fans are called.

const LETTERS = "abcdefghijklmnopqrstuvwxyz";

/** The name of the circle or fan with this index: "a" to "z", and then "aa". */
export function placeName(index) {
  const round = Math.floor(index / LETTERS.length);
  const prefix = round === 0 ? "" : LETTERS[round - 1];
  return prefix + LETTERS[index % LETTERS.length];
}
