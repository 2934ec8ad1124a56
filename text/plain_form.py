"""Rewriting a model's reply in one plain form, so that few patterns are needed to read it.

The plain form has no thinking and no markup. It is in small letters, except that each letter which
may be a move is a capital. A bold move has an @ before it, and a box or a tag has become a label:

    So **h** beats a corner. \\boxed{h}    becomes    so @H beats a corner. answer: H
"""

import re

_NAME = r"(?:a[a-z]|b[a-c]|[a-z])"  # the largest board's circles run from a to z, and aa to bc
_NOUN = r"(?:the\ )?(?:circle|fan|letter|option)\ "
_ENGLISH_WORDS = ("a", "i", "am", "an", "as", "at")

_STRAIGHT_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014@", "''\"\"-- ")
_SPECIAL_TOKEN = re.compile(r"<\|[^|\s]{1,30}\|>|</s>|<eos>|<pad>|<end_of_turn>")
_THINKING_TAG = re.compile(
    r"""
      (?P<opens>  [<\[](?:think|thinking|thought|reasoning|scratchpad)[>\]]
                | <\|begin_of_thought\|> | <\|channel\|>analysis )
    | (?P<closes> [<\[]/(?:think|thinking|thought|reasoning|scratchpad)[>\]]
                | <\|end_of_thought\|> | <\|channel\|>final )
    """,
    re.VERBOSE,
)

_LATEX_STYLE = re.compile(r"\\(?:text|math)[a-z]{0,4}\{([^{}]{0,80})\}")
_BOX = re.compile(r"\\(?:boxed|fbox) ?\{(?P<contents>[^{}]{0,200})\}")
_TAG = re.compile(
    r"<(?P<tag>answer|final_answer|solution|move|action)>(?P<contents>[^<>]{0,2000})</(?P=tag)>"
)
_LEFT_OPEN = re.compile(r"\\boxed|<(?:answer|final_answer|solution|move|action)>")
_OPEN_BOLD_MOVE = re.compile(rf"(?<![\w.:])\*\*(?:{_NOUN})?{_NAME}\*?\Z")
_FIRST_WORD_OF_A_SENTENCE = re.compile(r"[.!?,]\s{1,9}(?:I|A|A[mnst])\Z")

_HEADING_OR_BULLET = re.compile(r"^ {0,9}(?:#{1,6}|[*+]) ", re.MULTILINE)
_BOLD = re.compile(rf"(?:\*\*|__)(?:{_NOUN})?({_NAME})(\.?)(?:\*\*|__)")
_QUOTED = re.compile(rf"""(?<=["'`*(\[<]){_NAME}(?=["'`*)\]>])""")
_MARKUP = re.compile(
    r"""
      \\[()\[\]]                   # LaTeX's brackets
    | [*_`$\#"{}\[\]<>]
    | (?<![a-z])' | '(?![a-z])     # a quotation mark, and not an apostrophe
    """,
    re.VERBOSE,
)
_CARD_BEFORE_ITS_FAN = re.compile(r"\b[ajqk](?= from )", re.IGNORECASE)
_AFTER_A_NOUN = re.compile(rf"\b{_NOUN}(?:([a-z])\b|(?=@?[A-Z]|{_NAME}\b))")
_LONE_NAME = re.compile(rf"(?<![\w'.]){_NAME}(?!\w|['.-]\w)")
_WORD_FOLLOWS = re.compile(r" (?!(?:or|and|is|because|since)\b)[\w@]")


def plain_form(reply: str) -> str | None:
    """The reply in the plain form, or None if it ends within its thinking, a box or a tag."""
    if _FIRST_WORD_OF_A_SENTENCE.search(reply.rstrip()):  # which would pass for a bare answer
        return None
    spoken = _without_thinking(reply.lower().translate(_STRAIGHT_PUNCTUATION))
    if spoken is None:
        return None

    text = _SPECIAL_TOKEN.sub("", spoken)
    text = re.sub("</?letter>", "", text)  # the prompt's placeholder, taken for a tag
    text = _LATEX_STYLE.sub(r"\1", text)
    text = _BOX.sub(_as_label, text)
    text = _TAG.sub(_as_label, text).strip()
    after_the_last_label = text.rpartition("answer:")[2]
    if _LEFT_OPEN.search(after_the_last_label) or _OPEN_BOLD_MOVE.search(text):
        return None
    return _with_moves_in_capitals(_without_markup(text))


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
        is_thinking = bool(tag["opens"])
        position = tag.end()
    if is_thinking:
        return None
    return "\n".join([*spoken, reply[position:]])


def _as_label(box: re.Match[str]) -> str:
    contents = box["contents"].strip()
    if "answer:" in contents:
        return f" {contents} "
    return f' answer: "{contents}" '


def _without_markup(text: str) -> str:
    """Markup that sets a letter apart shows that it is a move, so that is noted first."""
    text = _HEADING_OR_BULLET.sub("- ", text)
    text = _BOLD.sub(lambda bold: f"@{bold[1].upper()}{bold[2]}", text)
    text = _QUOTED.sub(lambda name: name[0].upper(), text)
    text = re.sub(r"\(([A-Z]{1,2})\)", r"\1", text)
    text = _MARKUP.sub("", text)

    lines = [" ".join(line.split()) for line in text.splitlines()]
    text = "\n".join(line for line in lines if line.strip("-="))
    return text.replace(" .", ".")


def _with_moves_in_capitals(text: str) -> str:
    text = _CARD_BEFORE_ITS_FAN.sub("card", text)
    text = _AFTER_A_NOUN.sub(lambda noun: (noun[1] or "").upper(), text)
    return _LONE_NAME.sub(_capital_unless_english, text)


def _capital_unless_english(name: re.Match[str]) -> str:
    is_english = name[0] in _ENGLISH_WORDS and _WORD_FOLLOWS.match(name.string, name.end())
    return name[0] if is_english else name[0].upper()
