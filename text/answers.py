"""Reading the move from a model's reply.

`parse_move` works in four steps. It drops the thinking, rewrites the rest in one plain form, finds
the statements of an answer in that, and takes the last unless something casts doubt on it. Every
pattern looks only a bounded way from where it starts, so the time is linear in the reply's length.
"""

import re
from typing import NamedTuple

from ..core.checks import InputError, brief

# Thinking.
_THINKING_TAG = re.compile(
    r"[<\[](?P<closes>/?)(?:think|thinking|thought|reasoning|scratchpad)[>\]]"
)
_SPECIAL_TOKEN = re.compile(r"<\|[^|\s]{1,30}\|>|</s>|<eos>|<end_of_turn>")

# The plain form. It is in small letters, but for the moves, which are in capitals. A bold move
# also has an @ before it, and a box or a tag has become the label "answer:".
_NAME = r"(?:a[a-z]|b[a-c]|[a-z])"  # the largest board's circles run from a to z, and aa to bc
_NOUN = r"(?:the )?(?:circle|fan|letter) "
_LATEX_STYLE = re.compile(r"\\(?:text|math)[a-z]{0,4}\{([^{}]{0,80})\}")
_BOX_OR_TAG = re.compile(
    r"\\(?:boxed|fbox) ?\{(?P<boxed>[^{}]{0,200})\}"
    r"|<(?P<tag>answer|final_answer|move)>(?P<tagged>[^<>]{0,200})</(?P=tag)>"
)
_BOLD = re.compile(rf"(?:\*\*|__)(?:{_NOUN})?({_NAME})(\.?)(?:\*\*|__)")
_QUOTED = re.compile(rf"""(?<=["'`*(\[<“‘]){_NAME}(?=["'`*)\]>”’])""")  # noqa: RUF001
_DECORATION = re.compile(r"""\\[()\[\]]|[*_`$#"“”{}\[\]<>]|(?<![a-z])['‘’]|['‘’](?![a-z])""")  # noqa: RUF001
_AFTER_A_NOUN = re.compile(rf"\b{_NOUN}(?:([a-z])\b|(?=@?[A-Z]|{_NAME}\b))")
_LONE_NAME = re.compile(rf"(?<![\w'’.]){_NAME}(?!\w|['’.-]\w)")  # noqa: RUF001
_ENGLISH_WORDS = ("a", "i", "am", "an", "as", "at")
_WORD_FOLLOWS = re.compile(r" (?!(?:or|and|is|because|since)\b)[\w@]")

# Statements of an answer.
_MOVE = r"@?[A-Z]{1,2}\b"
_FILLER_WORD = (
    r"(?:i|i'll|will|would|should|be|is|to|think|choose|pick|play|write|put|place|take|the|my|a|an"
    r"|number|top|card|ace|jack|queen|king|\d\d?|in|on|from|clearly|therefore|answer:|[-=:]|move)"
)
_THEN_A_MOVE = rf"(?: ?{_FILLER_WORD}(?![a-z])){{0,10}} ?(?P<move>{_MOVE})"
_FIRM_STATEMENTS = [
    re.compile(rf"\banswer(?= ?[-=:\n]| (?:is|would|will|should)\b)\n?{_THEN_A_MOVE}"),
    # A label with no move after it withdraws any earlier answer.
    re.compile(rf"\banswer(?: ?:| is (?:not|either)\b)(?!{_THEN_A_MOVE})"),
]
_LOOSE_STATEMENTS = [
    re.compile(rf"\b(?:move|choice|action)(?= ?[=:]| (?:is|would|will|should)\b){_THEN_A_MOVE}"),
    re.compile(rf"\bi(?:'ll| will)? (?:play|choose|pick|select|write|go with){_THEN_A_MOVE}"),
    re.compile(rf"(?P<move>{_MOVE}) is (?:the|my) (?:best |right |correct )?(?:move|answer)\b"),
    re.compile(rf"^(?P<move>{_MOVE})[.!]?$", re.MULTILINE),  # alone on its line
    re.compile(rf"(?:[.!] |\b(?:so|therefore|thus),? )(?P<move>{_MOVE})(?=[.!]?\Z)"),
    re.compile(r"(?P<move>@[A-Z]{1,2})(?=[.!]?\Z)"),  # in bold, at the very end
]

# Doubts.
_LEAD_IN = 200  # the characters before a statement that are looked at
_SENTENCE_START = re.compile(r"[.!?;\n]|\b(?:so|therefore|thus|hence)\b")
_SUPPOSING = re.compile(
    r"\b(?:if|unless|whether|suppose|assume|say)\b"
    r"|(?:\b(?:not|never|avoid|maybe|perhaps|might|could|either|consider|try|check|next|worst|bad"
    r"|losing|wrong|last|first move|legal|opponent|their|they)\b|n't)[^,]*\Z"
)
_SEVERAL_BEFORE = re.compile(rf"(?:{_MOVE},? ?(?:or|and|/)|@[A-Z]{{1,2}},?) ?\Z")
_SEVERAL_AFTER = re.compile(
    rf"(?:[ ,/&|;(-]|and|then){{1,8}}{_MOVE}(?! (?!or\b|and\b)[a-z])|[ ,(]{{1,3}}or\b|\)?\?"
)
_JOINERS = re.compile(r"(?:[\s,./&|;-]|or|and){0,12}")
_SECOND_THOUGHTS = re.compile(
    r"(?:[\n.!,;(-] ?|but )(?:wait|actually|hmm|no[,.]|alternatively|or\b)"
    r"|\b(?:reconsider|second thought|on reflection|not sure|let me (?:re|check|think|double))"
    r"|\A is (?:not|wrong|bad|losing)|\A (?:loses|fails)"
    rf"|\b(?:maybe|perhaps|possibly|also play|also be) {_MOVE}"
    rf"|{_MOVE} (?:[a-z]{{1,8}} ){{0,2}}(?:also|too|equally|just as|as well|instead(?! of))\b"
    rf"|{_MOVE} (?:is|would be) better(?! than)"
)
_UNCLOSED = re.compile(r"\\boxed|<(?:answer|final_answer|move)>")
_ENDS_MID_SENTENCE = re.compile(r"[\w,:;(-]\Z")
_ENDS_AT_A_WORD = re.compile(r" is A[MNST]\Z")  # such as "the answer is an"


class _Statement(NamedTuple):
    """A place where a reply gives an answer."""

    end: int
    start: int
    move: str | None  # None for a label that no move follows


def parse_move(reply: str) -> str | None:
    """Read the final answer in a model's reply.

    The answer may be bare, labelled, bold, boxed or tagged, and may follow any reasoning. Nothing
    within `<think>` tags counts.

    Example:
        >>> parse_move("Circle a loses, so the answer is **h**.")
        'h'
        >>> parse_move("Answer: a or b") is None
        True

    Args:
        reply: what the model wrote.

    Returns:
        The move's letter, which may not be legal. It is None for prose with no answer, for a hedge
        between moves, and for a reply that was cut short.
    """
    if not isinstance(reply, str):
        raise InputError(f"a reply must be text, not {brief(reply)}")
    spoken = _without_thinking(_SPECIAL_TOKEN.sub("", reply.lower()))
    if spoken is None:
        return None
    spoken = _BOX_OR_TAG.sub(_as_label, _LATEX_STYLE.sub(r"\1", spoken)).strip()
    if _is_left_open(spoken):
        return None

    text = _plain_form(spoken)
    statement = _final_statement(text)
    if statement is None or statement.move is None or _is_in_doubt(text, statement):
        return None
    return statement.move.lower()


def _without_thinking(reply: str) -> str | None:
    """What lies outside the thinking, or None if the reply ends within it."""
    spoken: list[str] = []
    is_thinking = False
    position = 0
    for tag in _THINKING_TAG.finditer(reply):
        if not is_thinking:
            spoken.append(reply[position : tag.start()])
            if tag["closes"]:  # some chat templates open the tag in the prompt
                spoken.clear()
        is_thinking = not tag["closes"]
        position = tag.end()
    if is_thinking:
        return None
    return "\n".join([*spoken, reply[position:]])


def _as_label(match: re.Match[str]) -> str:
    contents = (match["boxed"] or match["tagged"] or "").strip()
    return f' answer: "{contents}" '


def _is_left_open(spoken: str) -> bool:
    """Whether a reply ends within a box, a tag or bold type."""
    after_the_last_label = spoken.rpartition("answer:")[2]
    last_line = spoken.rpartition("\n")[2]
    return bool(_UNCLOSED.search(after_the_last_label)) or last_line.count("**") % 2 == 1


def _plain_form(spoken: str) -> str:
    text = spoken.replace("@", " ")
    text = _BOLD.sub(lambda bold: f"@{bold[1].upper()}{bold[2]}", text)
    text = _QUOTED.sub(lambda name: name[0].upper(), text)
    text = re.sub(r"\(([A-Z]{1,2})\)", r"\1", text)
    text = _DECORATION.sub("", text)

    lines = [" ".join(line.split()) for line in text.splitlines()]
    text = "\n".join(line for line in lines if line)
    text = text.replace("answer:\n", "answer: ").replace("is:\n", "is: ").replace(" .", ".")

    text = _AFTER_A_NOUN.sub(lambda noun: (noun[1] or "").upper(), text)
    return _LONE_NAME.sub(_in_capitals_if_a_move, text)


def _in_capitals_if_a_move(name: re.Match[str]) -> str:
    is_english = name[0] in _ENGLISH_WORDS and _WORD_FOLLOWS.match(name.string, name.end())
    return name[0] if is_english else name[0].upper()


def _final_statement(text: str) -> _Statement | None:
    """The statement that the reply ends on, unless others are at odds with it."""
    firm = _statements(text, _FIRM_STATEMENTS)
    loose = _statements(text, _LOOSE_STATEMENTS)
    if not firm and not loose:
        return None

    final = (firm or loose)[-1]
    is_last_word = text[final.end :] in ("", ".", "!")
    for other in firm + loose:
        if other.move == final.move:
            continue
        comes_later = other.end > final.end
        is_listed_with_it = _JOINERS.fullmatch(text, other.end, final.start) and other.move
        # Reasoning may try out several moves, so only a firm or a closing statement settles it.
        is_unsettled = not firm and not is_last_word
        if comes_later or is_listed_with_it or is_unsettled:
            return None
    return final


def _statements(text: str, patterns: list[re.Pattern[str]]) -> list[_Statement]:
    """Where the patterns match, in order, but for where a move is only supposed."""
    found = []
    for pattern in patterns:
        for match in pattern.finditer(text):
            sentence = _SENTENCE_START.split(_lead_in(text, match.start()))[-1]
            starts_afresh = _SENTENCE_START.match(match[0])
            if starts_afresh or not _SUPPOSING.search(sentence):
                move = match["move"] and match["move"].lstrip("@")
                found.append(_Statement(match.end(), match.start(), move))
    return sorted(found, key=lambda statement: statement.end)


def _lead_in(text: str, start: int) -> str:
    return text[max(start - _LEAD_IN, 0) : start]


def _is_in_doubt(text: str, statement: _Statement) -> bool:
    """Whether a statement is one of several, is taken back, or is in a reply that was cut short."""
    after = text[statement.end :]
    doubts = [
        _SEVERAL_BEFORE.search(_lead_in(text, statement.start)),
        _SEVERAL_AFTER.match(after),
        _SECOND_THOUGHTS.search(after),
        _ENDS_MID_SENTENCE.search(after),
        _ENDS_AT_A_WORD.search(text),
    ]
    return any(doubts)
