"""The lines of a board as people type them: which is the hole, which are fans, and which are only remarks."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import get_close_matches

from ...core.checks import brief
from .rules import CARDS, FANS
from .text import FAN_NAMES

_SUITS = str.maketrans("♠♥♦♣♤♡♢♧", "SHDCSHDC", "\ufe0e\ufe0f")  # phones put a style mark after a suit
_GAP = r"""[\s,;:|/.'"`*_=+<>()\[\]\-\u2010-\u2015\u2018-\u201f\u2022\u00b7\u2192\u3001]"""
_CARD = re.compile(r"(?:10|[2-9ATJQK])[SHDC]", re.I | re.A)
_RUN = re.compile(rf"(?:{_CARD.pattern})+", re.I | re.A)
_NEAR_CARD = re.compile(r"(?:1[0-9O]|[0-9ATJQK])[^0-9]|.[SHDC]", re.I)
_CARD_WORD = re.compile(r"(?:ace|king|queen|jack|spade|heart|diamond|club)s?", re.I)
# "#3" numbers a fan, and "#REF!" is a spreadsheet's broken cell.
_COMMENT = re.compile(r"#(?![0-9]{1,2}\b|[A-Z/0]{3,6}[!?]|N/A)|//")
_HEADER = re.compile(rf"{_GAP}*(?:(?P<fish>foundations?)|(?:black ?)?hole)(?![a-z])(?P<rest>.*)", re.I)
_LABEL = re.compile(
    rf"{_GAP}*(?P<noun>(?:fan|pile|col|column|row|stack)\s*#?|#)?(?P<name>[0-9]{{1,2}}|[a-q])(?:\.0\b)?"
    rf"(?:(?P<mark>\s*[:.)\]=])|(?={_GAP}|$))",
    re.I,
)
_TOP_FIRST = re.compile(r"\btop(?: cards?)?(?: is| comes)?\W+(?:first|(?:middle\W+|to )?bottom)\b", re.I)


@dataclass(frozen=True)
class Row:
    """Cards, and where they stand in the file."""

    where: str
    cards: tuple[str, ...]


@dataclass(frozen=True)
class _Line:
    number: int
    words: tuple[str, ...]  # without the label
    label: str = ""
    marked: bool = False  # "7:" is a label, but a bare "7" may be a card that lost its suit
    blank: bool = False

    @property
    def unknown(self) -> list[str]:
        return [word for word in self.words if not _RUN.fullmatch(word)]

    def row(self) -> Row:
        if self.unknown:
            raise ValueError(f"line {self.number}: unknown card {brief(self.unknown[0])}")
        return Row(f"line {self.number}", tuple(card_name(card) for card in _CARD.findall(" ".join(self.words))))


def card_name(word: str) -> str:
    """The word in our spelling, if it is a card."""
    name = unicodedata.normalize("NFKC", word).strip().translate(_SUITS)
    return name.upper().replace("10", "T") if _CARD.fullmatch(name) else word


def read_lines(text: str) -> tuple[Row | None, list[Row]]:
    """The hole, if the text names it, and the fans in their places."""
    header, lines = _scan(text)
    fans = [line for line in lines if not line.blank and not line.unknown]
    if sum(bool(line.words) for line in fans) >= FANS:  # then the rest are rules and headings, not emptied fans
        fans = [line for line in fans if line.words]
    hole = header.row() if header else None
    if not hole and len(fans) == FANS + 1 and len(fans[0].row().cards) == 1:
        hole = fans.pop(0).row()
    _check_remarks([line for line in lines if line.unknown], fans, header)
    below = [line for line in lines if header and line.number > header.number and not line.unknown][:FANS]
    if len(below) == FANS and set(fans) <= set(below) and not any(line.label for line in fans):
        fans = below  # Fish's format leaves a blank line for an emptied fan
    return hole, _place(fans)


def _scan(text: str) -> tuple[_Line | None, list[_Line]]:
    header, lines = None, list[_Line]()
    text = "".join(letter for letter in unicodedata.normalize("NFKC", text) if unicodedata.category(letter) != "Cf")
    text = re.sub(r"(?<=[0-9ATJQKatjqk]) (?=[♠-♧])", "", text).translate(_SUITS)
    for number, whole in enumerate(re.split(r"\r{0,2}\n|[\r\x85\u2028\u2029]", text.removesuffix("\n")), 1):
        if _TOP_FIRST.search(whole):
            raise ValueError(f"line {number}: this puts the top card first, but each fan must have its top card last")
        line = _COMMENT.split(whole, maxsplit=1)[0].strip()
        if found := _read_header(number, line):
            if header:
                raise ValueError(f"line {number}: a second hole, after line {header.number}; a file holds one board")
            header = found
        elif re.match(r">?[a-q]:", line):  # our own drawing has several fans on a line
            lines += [_read_line(number, part) for part in re.split(r"[ >](?=[a-q]:)", line) if part]
        elif line or not whole.strip():
            lines.append(_read_line(number, line))
    return header, lines


def _words(text: str) -> tuple[str, ...]:
    return tuple(word for word in re.split(_GAP, text) if word)


def _read_header(number: int, line: str) -> _Line | None:
    if not (match := _HEADER.match(line)):
        return None
    rest = re.sub(r"\b[0-9]{1,2} cards? left.*", "", match["rest"])
    header = _Line(number, _words(rest))
    one_card = len(header.words) == 1 and _NEAR_CARD.fullmatch(header.words[0])
    if not one_card and not match["fish"] and (header.unknown or not header.words):
        return None  # a title, such as "Black Hole, deal 2"
    if len(header.row().cards) != 1:
        cause = "; an empty one belongs to Golf or All in a Row" if rest.strip(": ") == "-" else ""
        raise ValueError(f"line {number}: the hole must show one card, as in 'Foundations: AS'{cause}")
    return header


def _read_line(number: int, line: str) -> _Line:
    label = _LABEL.match(line)
    words = _words(line[label.end() if label else 0 :])
    if " ".join(words).lower() in ("empty", "none"):
        words = ()
    if label:
        return _Line(number, words, label["name"].lower(), bool(label["noun"] or label["mark"]))
    # A ruled line, or a spreadsheet's row of empty cells, is as good as blank. A lone dash or colon is an emptied fan.
    emptied = re.fullmatch(r"[-:\u2013\u2014]|--|\[ ?\]|\(?(?:empty|none)\)?", line.strip(",;\t\"' "), re.I)
    return _Line(number, words, blank=not words and not emptied)


def _check_remarks(remarks: list[_Line], fans: list[_Line], header: _Line | None) -> None:
    """Refuse each line that may be a mistyped fan. The fewer cards account for the deck, the less is let pass."""
    whole_deal = sum(len(line.row().cards) for line in fans) >= CARDS
    first, last = (fans[0].number, fans[-1].number) if fans else (0, 0)
    for line in remarks:
        cards = len(line.words) - len(line.unknown)
        near = [bool(_NEAR_CARD.fullmatch(word)) for word in line.words]
        title = header and line.number < header.number and (not fans or header.number < first)
        among_fans = first <= line.number <= last
        if cards == 1 and len(line.words) == 2 and get_close_matches(line.unknown[0].lower(), ["foundations", "hole"]):
            raise ValueError(f"line {line.number}: write the hole as in 'Foundations: AS'")
        if 2 * cards > len(line.words) or (all(near) and not title):
            harmless = False
        elif whole_deal or title or (len(fans) >= FANS and not among_fans):
            harmless = True
        else:
            harmless = not among_fans and not line.marked and _is_prose(line.words)
        if not harmless:
            unknown = brief(line.unknown[0])
            raise ValueError(f"line {line.number}: unknown card {unknown} (put '# ' before a note)")


def _is_prose(words: tuple[str, ...]) -> bool:
    """Ordinary words, none of which names a card or could be a slip for one."""
    if any(_CARD_WORD.fullmatch(word) or re.search(r"[0-9][^\W\d]", word) or _RUN.fullmatch(word) for word in words):
        return False
    return len(words) > 1 and any(len(word) > 3 and re.search("[eiouy]", word, re.I) for word in words)


def _place(fans: list[_Line]) -> list[Row]:
    """Put each fan where its label says, or else after the one before."""
    labels = [line.label for line in fans]
    if len(labels) < 2 or not all(labels) or not {"0", "00", "1", "01", "a"} & set(labels):
        for line in fans:
            if line.label and not line.marked:
                raise ValueError(f"line {line.number}: unknown card {brief(line.label.upper())}")
    start = 0 if {"0", "00"} & set(labels) else 1
    placed, index = dict[int, Row](), -1
    for line in fans:
        if line.label:
            index = int(line.label) - start if line.label.isdigit() else FAN_NAMES.find(line.label)
        else:
            index += 1
        if not 0 <= index < FANS:
            raise ValueError(f"line {line.number}: more than {FANS} fans")
        if index in placed:
            raise ValueError(f"line {line.number}: this fan was already given on {placed[index].where}")
        placed[index] = line.row()
    return [placed.get(index, Row("", ())) for index in range(FANS)]
