"""The grammar of one line of a board file. docs/boards.md has it in words.

A line is the hole ("Foundations:" and one card), a fan (an optional label, then cards or "-"), or a
blank. A card is a rank and then a suit, each as a sign or a word.

Any other line has `unknown_words`. Whether it may pass as a note is for fish.py to say.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from difflib import get_close_matches

from ....core.checks import InputError, brief
from .headings import check_place_words

# Cards.

_RANK_BY_WORD = {
    "ace": "A",
    "two": "2",
    "three": "3",
    "four": "4",
    "five": "5",
    "six": "6",
    "seven": "7",
    "eight": "8",
    "nine": "9",
    "ten": "T",
    "jack": "J",
    "queen": "Q",
    "king": "K",
}
_STYLE_MARKS = "\ufe0e\ufe0f"  # phones put one after a suit's symbol
_SUIT_SYMBOLS_TO_LETTERS = str.maketrans("♠♥♦♣♤♡♢♧", "SHDCSHDC", _STYLE_MARKS)

_RANK_SIGN = "10|[2-9ATJQK]"
_RANK = "|".join([_RANK_SIGN, *_RANK_BY_WORD])
_SUIT_WORD = "(?:spade|heart|diamond|club)s?"

_CARD = re.compile(rf"(?:{_RANK_SIGN})[SHDC]", re.IGNORECASE | re.ASCII)  # "QD"
_RUN_OF_CARDS = re.compile(rf"(?:{_CARD.pattern})+", re.IGNORECASE | re.ASCII)  # "QDJC10C"
_SPELT_CARD = re.compile(  # "Q D", or "and the queen of diamonds"
    r"\b(?:and )?(?:the )?"
    rf"(?P<rank>{_RANK})"
    r"[ _-]+(?:of[ _-]+)?"
    rf"(?P<suit>{_SUIT_WORD}|[SHDC])\b",
    re.IGNORECASE | re.ASCII,
)

# What is no card in this grammar, but may have been meant for one.

_NEAR_CARD = re.compile(
    r"(?:1?[0-9][A-Za-z]"  # "8X"
    rf"|[SHDC](?:{_RANK_SIGN})"  # "C3"
    rf"|(?i:(?:{_RANK}) of))\b"  # "3 of clbs"
)
_TRACE_OF_A_CARD = re.compile(
    r"[0-9][^\W\d]"  # a digit and then a letter
    rf"|\b(?:{_RUN_OF_CARDS.pattern}|(?:ace|jack|queen|king)s?|{_SUIT_WORD})\b",
    re.IGNORECASE,
)
_CARDS_THAT_OPEN_SENTENCES = ("As", "as", "Ah", "Ad")
_SUIT_WORDS = ("spades", "hearts", "diamonds", "clubs")
_NEARLY_A_SUIT = 0.7  # the likeness of "clubz" or "harts", but not of "cards" or "deals"
_LONGEST_CARD = len("10C")

# The parts of a line.

_LINE_END = re.compile(r"\r{0,2}\n|[\r\x85\u2028\u2029]")
_GAP = (  # one character between words
    r"""[\s,;:|/.'"`*_=+<>()\[\]\-"""
    r"\u2010-\u2015\u2018-\u201f"  # dashes and curly quotes
    r"\u2022\u00b7\u2192\u3001]"  # a bullet, a middle dot, an arrow and an ideographic comma
)
_CELL = re.compile(r'"[^"]*"|[^,;|\t]+')  # of a spreadsheet or a table
UNDECODABLE = "\ufffd"  # stands for a byte that is not UTF-8
_COMMENT_START = re.compile(
    r"//|#(?!"
    r"[0-9]{1,2}\b"  # "#3" numbers a fan
    r"|[A-Z/0]{3,6}[!?]|N/A"  # "#REF!" and "#N/A" are a spreadsheet's broken cells
    r")"
)
_HOLE_OPENING = re.compile(  # "Foundations:", or "In the hole:", or "The black hole card is"
    rf"{_GAP}*"
    r"(?P<name>foundations?|(?:[io]n )?(?:the )?(?:black ?)?hole)"
    r"(?: card)?(?: is)?(?![a-z])"
    r"(?P<colon> ?[:=])?",
    re.IGNORECASE,
)
_AFTER_THE_HOLE = re.compile(
    r"\b[0-9]{1,2} cards? left.*"  # as in our own drawing
    r"|(?<=\w) \([^0-9(]*\)$"  # a remark in brackets
)
_LABEL = re.compile(  # "3:", "Fan 3", "#3", "c)" or "3"
    rf"{_GAP}*"
    r"(?P<noun>(?:fan|pile|col|column|row|stack) ?#?|#)?"
    r"(?P<name>[0-9]{1,2}|[a-q])"
    r"(?:\.0\b)?"  # a spreadsheet may write 3 as 3.0
    rf"(?:(?P<mark> ?[:.)\]=])|(?={_GAP}|$))",
    re.IGNORECASE,
)
_EMPTIED_FAN = re.compile(r"[-:\u2013\u2014\ufffd]|--|\[ ?\]|\(?(?:empty|none)\)?", re.IGNORECASE)

# Our own drawing has several fans on a line, as in "a: QD JC  >b: 4C<".
_DRAWN_ROW = re.compile(r">?[a-q]:")
_BETWEEN_DRAWN_FANS = re.compile(r" >?(?=[a-q]:)")

# Signs of a layout that would be misread.

_TOP_CARD_FIRST = re.compile(
    r"\btop(?: cards?)?(?: is| comes)?\W+(?:first|(?:middle\W+|to )?bottom)\b", re.IGNORECASE
)
_TALON = re.compile(r"^\W*talon\s*:", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    """One line of a board file.

    Attributes:
        number: its place in the file, from 1.
        words: those after any label, and before any comment.
        label: the number or letter of its fan, or "" if it has none.
        has_marked_label: whether that is surely a label, as in "7:" or "Fan 7". A bare "7" may be
            a card that lost its suit.
        may_be_rank: whether that label may be a card with a mark for its suit, as in "J. KS".
        cells: the cells of the whole line that are not empty, as a spreadsheet would see them.
        is_hole: whether it names the card on the hole.
        is_blank: whether it is blank, as against an emptied fan such as "-".
    """

    number: int
    words: tuple[str, ...]
    label: str = ""
    has_marked_label: bool = False
    may_be_rank: bool = False
    cells: tuple[str, ...] = ()
    is_hole: bool = False
    is_blank: bool = False

    @property
    def unknown_words(self) -> list[str]:
        """The words that are not cards."""
        return [word for word in self.words if not _RUN_OF_CARDS.fullmatch(word)]

    @property
    def is_mostly_cards(self) -> bool:
        return 2 * len(self.unknown_words) < len(self.words)

    @property
    def opens_with_a_card(self) -> bool:
        if not self.words or self.words[0] in _CARDS_THAT_OPEN_SENTENCES:
            return False
        return _RUN_OF_CARDS.fullmatch(self.words[0]) is not None

    @property
    def may_be_cards(self) -> bool:
        """Whether it is mostly cards, or opens with a card or with something like one."""
        if self.is_mostly_cards or self.opens_with_a_card:
            return True
        if self.words and self._misspelt_card(self.words[0]):
            return True
        text = " ".join(self.words)
        with_label = f"{self.label} {text}"  # the 3 of "3 of clbs" is read as a label
        return bool(_NEAR_CARD.match(text) or _NEAR_CARD.match(with_label))

    @property
    def has_long_word(self) -> bool:
        """Whether some word of letters is too long to be a slip for a card."""
        long_words = [word for word in self.unknown_words if len(word) > _LONGEST_CARD]
        return any(word.rstrip("?!").isalpha() for word in long_words)

    @property
    def names_a_card(self) -> bool:
        """Whether there is any trace of a card or a suit in it."""
        if any(self._misspelt_card(word) for word in self.words):
            return True
        return _TRACE_OF_A_CARD.search(" ".join(self.words)) is not None

    def cards(self) -> tuple[str, ...]:
        """Its cards, named as a `Board` names them.

        Raises:
            InputError: if it has any other word.
        """
        unknown = self.unknown_words
        if unknown:
            raise self.unknown_card_error(unknown[0])
        cards = _CARD.findall(" ".join(self.words))
        return tuple(card.upper().replace("10", "T") for card in cards)

    def unknown_card_error(self, word: str) -> InputError:
        """The error for a word of this line that is no card."""
        advice = "write a card as QD, 10♦ or queen of diamonds"
        if self.has_long_word and not self.may_be_cards and not self.is_hole:
            advice += ", or put '# ' before a note"
        card = self._misspelt_card(word) or word
        return InputError(f"line {self.number}: unknown card {brief(card)}; {advice}")

    def _misspelt_card(self, word: str) -> str | None:
        """The words of a card such as "nine of dimonds", if this word is its rank or its "of"."""
        if word not in self.words:
            return None
        words = [self.label, *self.words]  # the 3 of "3 of clbs" is read as a label
        start = 1 + self.words.index(word)
        if word.lower() == "of":
            start -= 1

        rank, *rest = words[start:]
        has_of = len(rest) > 0 and rest[0].lower() == "of"
        card = [rank, *rest[: 2 if has_of else 1]]
        is_rank = re.fullmatch(_RANK, rank, re.IGNORECASE) is not None
        is_near_suit = get_close_matches(card[-1].lower(), _SUIT_WORDS, cutoff=_NEARLY_A_SUIT)
        return " ".join(card) if is_rank and is_near_suit else None


def read_lines(text: str) -> list[Line]:
    """Parse every line of a file, but those that are only a comment.

    A row of our own drawing gives a `Line` for each of its fans, all with the same number.
    """
    lines = []
    for number, as_written in enumerate(_LINE_END.split(text.removesuffix("\n")), 1):
        whole_line = normalize(as_written)
        _refuse_other_layouts(number, whole_line)

        content = _COMMENT_START.split(whole_line, maxsplit=1)[0].strip()
        is_only_a_comment = whole_line != "" and content == ""
        if is_only_a_comment:
            continue

        parts = _BETWEEN_DRAWN_FANS.split(content) if _DRAWN_ROW.match(content) else [content]
        for part in parts:
            hole = _read_hole(number, part)
            line = _read_fan(number, part) if hole is None else hole
            lines.append(replace(line, cells=_cells(as_written)))
    return lines


def normalize(text: str) -> str:
    """Rewrite a line with plain letters, single spaces, and each card as one word such as "QD"."""
    text = unicodedata.normalize("NFKC", text)
    text = "".join(letter for letter in text if not _is_invisible(letter))
    text = text.translate(_SUIT_SYMBOLS_TO_LETTERS)
    if _CARD.search(text):  # among cards, it is a legacy encoding's dash, quote or space
        text = text.replace(UNDECODABLE, " ")
    text = " ".join(text.split())
    return _SPELT_CARD.sub(_shorten_card, text)


def _is_invisible(letter: str) -> bool:
    return unicodedata.category(letter) == "Cf"  # such as a zero-width space


def _shorten_card(spelt: re.Match[str]) -> str:
    rank = _RANK_BY_WORD.get(spelt["rank"].lower(), spelt["rank"])
    suit = spelt["suit"][0]
    return (rank + suit).upper()


def _refuse_other_layouts(number: int, text: str) -> None:
    """Refuse a line, even a comment, which shows that the file is not laid out as we read it."""
    if _TOP_CARD_FIRST.search(text):
        raise InputError(
            f"line {number}: this puts the top card first, but each fan must have its top card last"
        )
    check_place_words(number, text)
    if _TALON.search(text):
        raise InputError(
            f"line {number}: a talon belongs to Golf, "
            "but a Black Hole board has only a hole and 17 fans"
        )


def _cells(text: str) -> tuple[str, ...]:
    cells = [normalize(cell).strip('" ') for cell in _CELL.findall(text)]
    return tuple(cell for cell in cells if cell)


def _split_words(text: str) -> tuple[str, ...]:
    return tuple(word for word in re.split(_GAP, text) if word)


def _read_hole(number: int, text: str) -> Line | None:
    """The line as the hole's, or None if it is not meant as that."""
    opening = _HOLE_OPENING.match(text)
    if opening is None:
        return None
    rest = _AFTER_THE_HOLE.sub("", text[opening.end() :])
    line = Line(number, _split_words(rest))

    name = opening["name"].lower()
    is_surely_hole = name.startswith("foundation") or (name == "hole" and bool(opening["colon"]))
    if not is_surely_hole and not line.may_be_cards:
        return None  # a title, such as "Black Hole, deal 2"

    hole = replace(line, is_hole=True)
    if len(hole.cards()) != 1:
        message = f"line {number}: the hole must show one card, as in 'Foundations: AS'"
        if rest.strip() == "-":
            message += "; an empty one belongs to Golf or All in a Row"
        raise InputError(message)
    return hole


def _read_fan(number: int, text: str) -> Line:
    """The line as a fan, a blank or a note."""
    label = _LABEL.match(text)
    words = _split_words(text if label is None else text[label.end() :])
    if _EMPTIED_FAN.fullmatch(" ".join(words)):
        words = ()

    if label is not None:
        is_marked = bool(label["noun"] or label["mark"])
        is_rank = re.fullmatch(_RANK_SIGN, label["name"], re.IGNORECASE) is not None
        is_written_as_card = label["mark"] == "." or label["name"].isupper()
        return Line(
            number,
            words,
            label=label["name"].lower(),
            has_marked_label=is_marked,
            may_be_rank=is_rank and is_written_as_card and not label["noun"],
        )

    # A ruled line, or a spreadsheet's row of empty cells, is as good as blank.
    is_emptied_fan = _EMPTIED_FAN.fullmatch(text.strip(",;\"' ")) is not None
    return Line(number, words, is_blank=not words and not is_emptied_fan)
