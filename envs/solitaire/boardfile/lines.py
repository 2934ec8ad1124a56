"""The grammar of one line of a board file. docs/boards.md has it in words.

A line is the hole ("Foundations:" and one card), a fan (an optional label, then cards or "-"), or a blank. A card is a
rank and then a suit, each as a sign or a word.

Any other line has `unknown` words. Whether it may pass as a note is for `boardtable` to say.
"""

import re
import unicodedata
from dataclasses import dataclass, replace

from ....core.checks import InputError, brief
from ..board import RANK_NAMES

SPELLING = "write a card as QD, 10♦ or queen of diamonds"

_RANK_WORDS = (
    "ace",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "jack",
    "queen",
    "king",
)
_RANK_NAMED = dict(zip(_RANK_WORDS, RANK_NAMES, strict=True))
_SUIT_SYMBOLS = str.maketrans(
    "♠♥♦♣♤♡♢♧", "SHDCSHDC", "\ufe0e\ufe0f"
)  # phones put a style mark after a suit
_RANK, _SUIT_WORD = rf"10|[2-9ATJQK]|{'|'.join(_RANK_WORDS)}", "(?:spade|heart|diamond|club)s?"
_GAP = r"""[\s,;:|/.'"`*_=+<>()\[\]\-\u2010-\u2015\u2018-\u201f\u2022\u00b7\u2192\u3001]"""

_CARD = re.compile(r"(?:10|[2-9ATJQK])[SHDC]", re.I | re.A)
_CARDS = re.compile(rf"(?:{_CARD.pattern})+", re.I | re.A)
_SPELT_CARD = re.compile(
    rf"\b(?:and )?(?:the )?({_RANK})[ _-]+(?:of[ _-]+)?({_SUIT_WORD}|[SHDC])\b", re.I | re.A
)
_HOLE = re.compile(
    rf"{_GAP}*(?P<name>foundations?|(?:the )?(?:black ?)?hole)(?: card)?(?: is)?(?![a-z])(?P<colon> ?[:=])?",
    re.I,
)
_LABEL = re.compile(
    rf"{_GAP}*(?P<noun>(?:fan|pile|col|column|row|stack) ?#?|#)?(?P<name>[0-9]{{1,2}}|[a-q])(?:\.0\b)?"
    rf"(?:(?P<mark> ?[:.)\]=])|(?={_GAP}|$))",
    re.I,
)
_EMPTIED = re.compile(r"[-:\u2013\u2014]|--|\[ ?\]|\(?(?:empty|none)\)?", re.I)
# "#3" numbers a fan, and "#REF!" is a spreadsheet's broken cell.
_COMMENT = re.compile(r"#(?![0-9]{1,2}\b|[A-Z/0]{3,6}[!?]|N/A)|//")

# Cards outside the grammar: "8X", "C3" or "3 of clbs" at the start of a line, and any trace of one within it.
_NEAR_CARD = re.compile(rf"(?:1?[0-9][A-Za-z]|[SHDC](?:10|[2-9ATJQK])|(?i:(?:{_RANK}) of))\b")
_TRACE = re.compile(
    rf"[0-9][^\W\d]|\b(?:{_CARDS.pattern}|(?:ace|jack|queen|king)s?|{_SUIT_WORD})\b", re.I
)
_OTHER_LAYOUTS = {
    r"\btop(?: cards?)?(?: is| comes)?\W+(?:first|(?:middle\W+|to )?bottom)\b": (
        "this puts the top card first, but each fan must have its top card last"
    ),
    r"^\W*talon\s*:": "a talon belongs to Golf, but a Black Hole board has only a hole and 17 fans",
}


@dataclass(frozen=True)
class Line:
    """A line's words, after any label and before any comment."""

    number: int
    words: tuple[str, ...]
    label: str = ""
    marked: bool = False  # "7:" is surely a label, but a bare "7" may be a card that lost its suit
    is_hole: bool = False
    is_blank: bool = False  # as against an emptied fan

    @property
    def unknown(self) -> list[str]:
        return [word for word in self.words if not _CARDS.fullmatch(word)]

    @property
    def is_mostly_cards(self) -> bool:
        return 2 * len(self.unknown) < len(self.words)

    @property
    def may_be_cards(self) -> bool:
        """Whether it is mostly cards, or opens as a fan would. "As", "Ah" and "Ad" also open sentences."""
        text = " ".join(self.words)
        opens_with_card = bool(text) and self.words[0] not in (
            *self.unknown,
            "As",
            "as",
            "Ah",
            "Ad",
        )
        near = _NEAR_CARD.match(text) or _NEAR_CARD.match(f"{self.label} {text}")
        return self.is_mostly_cards or opens_with_card or bool(near)

    @property
    def has_text(self) -> bool:
        """Whether some word is too long to be a slip for a card."""
        return any(len(word) > 3 and word.rstrip("?!").isalpha() for word in self.unknown)

    @property
    def names_a_card(self) -> bool:
        return bool(_TRACE.search(" ".join(self.words)))

    def cards(self) -> tuple[str, ...]:
        """The cards, in our spelling. A line with any other word is refused."""
        if self.unknown:
            raise self.refusal(self.unknown[0])
        return tuple(
            card.upper().replace("10", "T") for card in _CARD.findall(" ".join(self.words))
        )

    def refusal(self, word: str) -> InputError:
        """The error for a word of this line that is no card."""
        may_be_note = self.has_text and not (self.may_be_cards or self.is_hole)
        advice = ", or put '# ' before a note" if may_be_note else ""
        return InputError(f"line {self.number}: unknown card {brief(word)}; {SPELLING}{advice}")


def normalize(text: str) -> str:
    """One line with plain letters and single spaces, and with each card as its rank and its suit's letter."""
    visible = (
        letter
        for letter in unicodedata.normalize("NFKC", text)
        if unicodedata.category(letter) != "Cf"
    )
    text = " ".join("".join(visible).translate(_SUIT_SYMBOLS).split())
    return _SPELT_CARD.sub(
        lambda card: (_RANK_NAMED.get(card[1].lower(), card[1]) + card[2][0]).upper(), text
    )


def read_lines(text: str) -> list[Line]:
    """Every line but those that are only a comment. Our own drawing has several fans on a line: each becomes one."""
    lines = list[Line]()
    for number, written in enumerate(
        re.split(r"\r{0,2}\n|[\r\x85\u2028\u2029]", text.removesuffix("\n")), 1
    ):
        whole = normalize(written)
        for layout, cause in _OTHER_LAYOUTS.items():
            if re.search(layout, whole, re.I):
                raise InputError(f"line {number}: {cause}")
        line = _COMMENT.split(whole, maxsplit=1)[0].strip()
        if line or not whole:
            parts = re.split(r" >?(?=[a-q]:)", line) if re.match(r">?[a-q]:", line) else [line]
            lines += [_read_hole(number, part) or _read_fan(number, part) for part in parts]
    return lines


def _words(text: str) -> tuple[str, ...]:
    return tuple(word for word in re.split(_GAP, text) if word)


def _read_hole(number: int, text: str) -> Line | None:
    if not (opening := _HOLE.match(text)):
        return None
    # What may follow the card: our drawing's count, or a remark in brackets.
    rest = re.sub(r"\b[0-9]{1,2} cards? left.*|(?<=\w) \([^0-9(]*\)$", "", text[opening.end() :])
    line, name = Line(number, _words(rest)), opening["name"].lower()
    if not (
        line.may_be_cards or name.startswith("foundation") or (name == "hole" and opening["colon"])
    ):
        return None  # a title, such as "Black Hole, deal 2"
    if len((line := replace(line, is_hole=True)).cards()) != 1:
        cause = "; an empty one belongs to Golf or All in a Row" if rest.strip() == "-" else ""
        raise InputError(
            f"line {number}: the hole must show one card, as in 'Foundations: AS'{cause}"
        )
    return line


def _read_fan(number: int, text: str) -> Line:
    label = _LABEL.match(text)
    words = _words(text[label.end() if label else 0 :])
    if _EMPTIED.fullmatch(" ".join(words)):
        words = ()
    if label:
        return Line(
            number, words, label["name"].lower(), marked=bool(label["noun"] or label["mark"])
        )
    # A ruled line, or a spreadsheet's row of empty cells, is as good as blank.
    return Line(number, words, is_blank=not words and not _EMPTIED.fullmatch(text.strip(",;\"' ")))
