"""Reading the move from a model's reply.

The reply is put in its plain form, in which moves are capitals. Its last labelled answer decides,
or else a sentence that gives a move and closes or opens the reply. That is then checked for doubts.
Every pattern looks only a bounded way from where it starts, so the time is linear.
"""

import re

from ..core.checks import InputError, brief
from .plain_form import plain_form

Statement = re.Match[str]  # a place where a reply gives an answer, with its group "move"


def _pattern(verbose: str) -> re.Pattern[str]:
    return re.compile(verbose, re.VERBOSE)


_MOVE = r"@?[A-Z]{1,2}\b"
_PRAISE = r"(?:\ ?(?:best|final|correct|right|optimal|winning|safest|next|only|legal|chosen)){0,3}"
_PLAY = r"(?:play|choose|pick|select|write|put|place|take|go\ with)"
_SO = r"\b(?:so|therefore|thus|hence|finally|overall|i\ think)\b,?\ "
_SENTENCE_START = rf"(?:\A|\n(?:-\ )?|[.!]\ |{_SO})"

# The words that may stand between a label and its move, as in "answer: write the 4 in H".
_THEN_THE_MOVE = rf"""
    (?:[\ \n]?(?:
        [-=:] | answer: | (?:
            i'll|i|will|would|should|must|be|is|to|think|clearly|therefore|the|my|an|a|best|move
            |{_PLAY}|number|top|card|ace|jack|queen|king|\d\d?|in|on|from
        )(?![a-z])
    )){{0,10}}
    [\ \n]?(?P<move>{_MOVE})
"""
_ANSWER_LABEL = _pattern(rf"""
      \banswer(?=\ ?[-=:\n]|\ (?:is|would|will|should|must)\b) {_THEN_THE_MOVE}
    | \banswer(?:\ ?:|\ is\ (?:not|either)\b)   # with no move, it withdraws an earlier answer
""")
_MOVE_LABEL = _pattern(rf"""
    {_SENTENCE_START} (?:the|my)? {_PRAISE} \ ?(?:move|choice|action|play|circle|fan)
    (?=\ ?[=:]|\ (?:is|would|will|should|must)\b) {_THEN_THE_MOVE}
""")
_WHO_PLAYS = r"(?:(?:i|you|we|let's)(?:'ll|'d|\ will|\ would|\ should)?\ )?"
_CLOSING_SENTENCES = [
    _pattern(rf"(?:\A|\n|[.!]\ |{_SO}) (?P<move>{_MOVE}) (?=[.!]?\Z)"),
    _pattern(rf"{_SENTENCE_START} {_WHO_PLAYS} {_PLAY} {_THEN_THE_MOVE} (?=[.!]?\Z)"),
    _pattern(rf"(?P<move>{_MOVE})\ is\ (?:the|my) {_PRAISE} \ (?:move|answer|choice) (?=[.!]?\Z)"),
    _pattern(r"(?P<move>@[A-Z]{1,2}) (?=[.!]?\Z)"),  # any sentence that ends in a bold move
]
_OPENING_SENTENCES = [
    _pattern(rf"\A (?P<move>{_MOVE}) (?=\.?\n)"),
    _pattern(rf"\A {_WHO_PLAYS} {_PLAY} {_THEN_THE_MOVE} (?=[.!,\n]|\ because\b)"),
]

# What comes before a statement, back to the start of its sentence, may show that it is no answer.
_LEAD_IN = 200  # the most characters that are looked at
_SENTENCE_BREAK = _pattern(rf"[.!?;\n] | {_SO}")
_SUPPOSING = _pattern(r"(?<!even\ )\bif\b | \b(?:unless|whether|suppose|maybe|perhaps)\b")
_NOT_MY_MOVE = _pattern(r"""
    (?: \b(?:not|never|avoid|worst|bad|losing|wrong)\b | n't         # avoid @H
      | \b(?:might|could|either|consider|try|check|possible)\b       # now consider @H
      | \b(?:opponent|their|they|hole)\b                             # they then play @H
    ) [^,]* \Z
""")
_OTHERS_BEFORE = _pattern(rf"""
    (?: {_MOVE},?\ ?\(?(?:or|and|/)(?:\ (?:possibly|maybe|the))?     # C or possibly @H
      | @[A-Z]{{1,2}},?                                              # @C, @H
    ) \ ?\Z
""")
_ONLY_JOINERS = _pattern(r"(?:[\s,./&|;()-]|or|and|the){0,12}")

# What comes after it may hedge, take it back, or break off.
_END_OF_THE_CLAIM = _pattern(r"[.!\n] | \b(?:because|since|as|which|it|this|[a-z]{2,12}ing)\b")
_HEDGE = _pattern(rf"""
      (?<!not\ )(?<!than\ )(?<![@A-Z]){_MOVE}      # H, C
    | \b(?:or|if)\b | \?
    | \A\ (?:is\ (?:not|wrong|bad)|loses|fails)    # H is wrong
""")
_SECOND_THOUGHTS = _pattern(rf"""
      (?:[\n.!,;(-]\ ?|but\ ) (?:wait|actually|hmm|no[,.]|alternatively|or\b|correction|sorry|oops)
    | \b(?:reconsider|second\ thought|on\ reflection|not\ sure|let\ me\ (?:re|check|think|double))
    | \b(?:maybe|perhaps|possibly|also\ play|also\ be|but|however,?)\ {_MOVE}
    | {_MOVE}\ (?:[a-z]{{1,8}}\ ){{0,2}} (?:also|too|equally|just\ as|as\ well|instead(?!\ of))\b
    | {_MOVE}\ (?:is|would\ be)\ better(?!\ than)
""")
_BREAKS_OFF = _pattern(r"""
    (?: [,:;(-]
      | \b(?:the|A|A[MNST]|I|to|of|in|on|with|and|or|but|if|is|has|have|will|would|can|that|then
            |because|since|so|my|we|they)
    ) \Z
""")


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
    text = plain_form(reply)
    if text is None or text.endswith((" is AN", " is AS", " is AT")):  # which are English
        return None

    answers = [found for found in _ANSWER_LABEL.finditer(text) if not _is_supposed(found)]
    moves = list(_MOVE_LABEL.finditer(text))
    closing = [found for found in _matches(_CLOSING_SENTENCES, text) if _is_my_move(found)]
    opening = _matches(_OPENING_SENTENCES, text)

    # The kinds of statement, the firmest first. The last of the firmest kind decides.
    statements = answers or moves or closing or opening
    if not statements:
        return None
    final = statements[-1]

    rivals = [other for other in answers + moves + closing if _letter(other) != _letter(final)]
    if any(rival.end() > final.end() for rival in rivals):
        return None
    if _is_one_of_several(final, statements + opening) or _is_taken_back(final):
        return None
    return _letter(final)


def _matches(patterns: list[re.Pattern[str]], text: str) -> list[Statement]:
    """The first match of each pattern that has one."""
    found = [pattern.search(text) for pattern in patterns]
    return [match for match in found if match]


def _letter(statement: Statement) -> str | None:
    if statement["move"] is None:
        return None
    return statement["move"].lstrip("@").lower()


def _lead_in(statement: Statement, position: int) -> str:
    """The part of a position's sentence that comes before it."""
    before = statement.string[max(position - _LEAD_IN, 0) : position]
    return _SENTENCE_BREAK.split(before)[-1]


def _is_supposed(answer: Statement) -> bool:
    """Whether it is as in "if they play c, the answer is d". A label with a colon never is."""
    if ":" in answer[0]:
        return False
    return bool(_SUPPOSING.search(_lead_in(answer, answer.start())))


def _is_my_move(closing: Statement) -> bool:
    lead_in = _lead_in(closing, closing.start("move"))
    return not _SUPPOSING.search(lead_in) and not _NOT_MY_MOVE.search(lead_in)


def _is_one_of_several(final: Statement, others: list[Statement]) -> bool:
    """Whether another move is offered just before it."""
    if _OTHERS_BEFORE.search(_lead_in(final, final.start())):
        return True
    for other in others:
        is_another_move = _letter(other) not in (None, _letter(final))
        is_adjacent = _ONLY_JOINERS.fullmatch(final.string, other.end(), final.start())
        if is_another_move and is_adjacent and other.end() <= final.start():
            return True
    return False


def _is_taken_back(final: Statement) -> bool:
    """Whether what follows a statement hedges it, doubts it, or was cut short."""
    after = final.string[final.end() :]
    rest_of_the_claim = _END_OF_THE_CLAIM.split(after, maxsplit=1)[0]
    if final["move"]:  # to say it again is no hedge
        rest_of_the_claim = re.sub(rf"@?\b{final['move'].lstrip('@')}\b", "", rest_of_the_claim)
    doubts = [
        _HEDGE.search(rest_of_the_claim),
        _SECOND_THOUGHTS.search(after),
        _BREAKS_OFF.search(after),
    ]
    return any(doubts)
