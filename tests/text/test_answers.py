"""Reading moves from replies, and rewarding them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blackhole_rl.envs.common import PLACE_NAMES
from blackhole_rl.text import parse_move, reward

# Each has X where the move goes.
FORMS = [
    "X",
    " X.\n",
    "(X)",
    "[X]",
    "`X`",
    '"X"',
    "**X**",
    "*X*",
    "Circle X",
    "Fan X.",
    "Answer: X",
    "answer:X",
    "ANSWER: X.",
    "Answer - X",
    "Answer = X",
    "Answer: <X>",
    "Answer: (X)",
    "Answer: 'X'",
    "**Answer:** X",
    "**Answer**: **X**",
    "**Answer: X**",
    "### Final Answer\n\nX",
    "Final answer:\n\n**X**\n\nThis keeps my sum low.",
    "Answer: circle X",
    "Answer: write 4 in circle X",
    "Answer: play the queen from fan X.",
    "Answer: X, because it touches the 9.",
    "Answer: X (it touches p and q)",
    "Answer: X\n\nPlaying p or q would lose.",
    "Answer: X\n\nThe opponent's best move is q, and then I win.",
    "Answer: X\nAnswer: X",
    "Answer: X<|im_end|>",
    "The answer is X.",
    "The correct answer would be X",
    "... so the answer is **X**.",
    "If I play q I lose, so the answer is X.",
    "Since q does not work, the answer is X.",
    "Move: X",
    "My move is X.",
    "The best move is circle X. It is a corner.",
    "I play X.",
    "I'll choose **X**",
    "I will go with X!",
    "**X** is the best move.",
    "Therefore, X.",
    "So the safest place is **X**.",
    r"\boxed{X}",
    r"$\boxed{X}$",
    "\\[\n\\boxed{\\text{X}}\n\\]",
    r"The final answer is $\boxed{\mathbf{X}}$. I hope it is correct.",
    r"\boxed{X} is the move to make.",
    "<answer>X</answer>",
    "<answer>\nX\n</answer>",
    "<answer>Circle X</answer>",
    "<move>X</move>",
    "<solution>X</solution>",
    r"<answer>\boxed{X}</answer>",
    "<answer>The best move is X.</answer>",
    "<answer>X</answer>\n<confidence>high</confidence>",
    "Answer: <letter>X</letter>",
    "Answer: The best move is X.",
    "Here is my answer:\n\nThe best move is **X**.",
    "Answer: Option X",
    "Answer \u2014 X",
    "Answer: K from fan X.",
    "Answer: X because it is a corner",
    "Answer: X\nConfidence: high",
    "Answer: X\n\n---",
    "Answer: X<pad><pad>",
    "Answer: X\n\nAfter that, I play q and win.",
    "Answer: X, not q.",
    "2**3 is 8. Answer: X",
    r"The only legal move that does not lose is \boxed{X}",
    "Even if the opponent plays perfectly, the answer is X.",
    "I'd say the answer must be X.",
    "Next move: X",
    "The best fan is X.",
    "I would choose X.",
    "I\u2019ll play X.",
    "You should play X.",
    '{"reasoning": "if I play q I lose", "answer": "X", "confidence": 0.9}',
    '{"answer": "X"}',
    '```json\n{"move": "X"}\n```',
]
# With no label, an answer that prose follows must open the reply, or it could be a heading.
ANSWERS_FIRST = ["**X**\n\nThis leaves the opponent nothing.", "I play X. It is a corner."]
REASONING = [
    "",
    "<think>Answer: q. Or is it p? I am not sure</think>\n",
    "<|channel|>analysis<|message|>The answer is q.<|end|><|channel|>final<|message|>",
    "1. I play p.\n2. The opponent plays q.\n3. I play r.\n\n",
    "The legal moves are:\n* p\n* q\n\n",
    "The tag was opened for me. Answer: q</think>",
    "Legal moves: p, q, r.\nIf I play q, then p wins. **q** loses, and so does **p**.\n\n",
]
NO_ANSWER = [
    "",
    "   ",
    "This is a hard position.",
    "I do not know.",
    "No",
    "7",
    "Answer: 7",
    "Answer: hole",
    "The answer is a good question.",
    "Answer: I am not able to say.",
    "The answer is not h.",
    "Answer: anything but h",
    "Answer: e.g. the corner",
    "Is the answer h?",
    "Answer: h?",
    "Legal moves: a, b, c",
    'End your reply with the letter of one legal move, in the form "Answer: <letter>".',
    "If I play h, the opponent takes c.",
    "The opponent would then play **c**.",
    "Avoid **h**.",
    "When I play c, I lose.",
    "Should I play c here?",
    "c is the move to avoid.",
    "One possible move is c.",
    "The black hole will be **c**.",
    "If they play c, the answer is d.",
    "The options:\n\n### Circle a\nIt touches b and c, so my sum is 9.",
    "The options:\n\n### Circle a",
    "Let us consider **a**. It loses.",
    "I can't play **h**.",
    "a. Take the corner.\nb. Take the middle.",
    "<think>Answer: h</think>",
    "<think>Answer: h</think>I cannot decide.",
]
HEDGES = [
    "a or b",
    "a, b",
    "a b",
    "a\nb",
    "a/b",
    "Answer: a or b",
    "Answer: h, c",
    "Answer: h and c",
    "Answer: h/c",
    "Answer: h c d",
    "Answer: h (or c)",
    "Answer: h, or maybe c.",
    "Answer: h. Or c.",
    "Answer: h, but c is also good.",
    "Answer: h. Alternatively, c.",
    "Answer: either h or c",
    "Answer: h\nAnswer: c",
    "Answer: h\nc",
    "Answer: h or Answer: c",
    "The answer is **h** or **c**.",
    "Either **h** or **c**.",
    "**h**, **c**",
    r"\boxed{h} or \boxed{c}",
    r"\boxed{h} \boxed{c}",
    r"\boxed{h, c}",
    "<answer>h</answer><answer>c</answer>",
    "<answer>h or c</answer>",
    "Answer: h\nActually, c is better.",
    "Answer: h\nNo, the answer is not h.",
    "Answer: h\nFinal answer: unknown.",
    "Answer: h is wrong.",
    "Answer: h and c are both good.",
    "Answer: h if it is legal, else c.",
    r"\boxed{h} (or \boxed{c})",
    "The answer is h, or the answer is c.",
    "**h** or possibly **c**.",
    "Answer: h\nCorrection: c.",
    "Answer: h\nSorry, I meant c.",
    "Answer: h\nBut h loses.",
]
CUT_SHORT = [
    "<think>The answer is h",
    "Answer: c <think>but h",
    "Answer:",
    "The answer is",
    "The answer is an",
    "Answer: h or",
    "Answer: **h",
    r"\boxed{h",
    r"Answer: \boxed{h",
    "<answer>h",
    "<answer>h</ans",
    "Let me see. If I play h",
    "First I look at h",
    "Let me think. I",
    "Therefore, I",
    "This is a hard position.\n\nAs",
    "<|begin_of_thought|>Answer: c.",
    "Answer: h, since the opponent then has to",
    "Answer: h\nWait, let me check that.",
    "Answer: h\nFinal answer:",
]


@pytest.mark.parametrize("move", ["h", "a", "i", "K", "ab", "an"])
def test_every_form_is_read_after_any_reasoning(move):
    misread = []
    for reasoning in REASONING:
        for form in FORMS + ANSWERS_FIRST:
            reply = reasoning + form.replace("X", move)
            needs_to_open = form in ANSWERS_FIRST and reasoning.endswith("\n\n")
            if reply.endswith(" is an") or needs_to_open:
                continue
            if parse_move(reply) != move.lower():
                misread.append(reply)
    assert misread == []


@pytest.mark.parametrize("replies", [NO_ANSWER, HEDGES, CUT_SHORT])
def test_nothing_is_guessed(replies):
    assert [reply for reply in replies if parse_move(reply) is not None] == []


@pytest.mark.parametrize(
    "reply",
    [
        "Answer: c\nWait, that loses to q.\nFinal answer: h",
        "I play c. Then the opponent wins. I play h.",
        "Answer: h\n<think>Answer: c</think>",
        "I must use <answer> tags. <answer>h</answer>",
    ],
)
def test_the_final_answer_counts(reply):
    assert parse_move(reply) == "h"


@given(st.text(), st.sampled_from(PLACE_NAMES[:55]))
def test_any_thinking_leaves_the_answer_alone(thinking, move):
    assert parse_move(f"<think>{thinking}</think>Answer: {move}") == move
    assert parse_move(thinking) in [None, *PLACE_NAMES]


@pytest.mark.parametrize(
    "piece",
    [" ", "a ", "*", "<think>", "</think>", "\\boxed{", "<answer>", "answer: ", "is "],
)
def test_a_model_that_repeats_itself_does_not_stall_the_reader(piece):
    # At this length, a quadratic reader would take many minutes.
    assert parse_move(piece * 30_000 + "</think>Answer: h") == "h"
    assert parse_move(piece * 30_000) is None


def test_a_reply_must_be_text():
    with pytest.raises(ValueError, match="must be text, not None"):
        parse_move(None)


def test_the_reward_takes_completions_as_trl_gives_them():
    def said(content):
        return [{"role": "assistant", "content": content}]

    completions = [
        "Answer: c",
        said("Answer: h"),
        said([{"type": "text", "text": "Answer: h"}]),
        said("Answer: d"),
        said("Answer: c or h"),
        said(None),
        said("Answer: h") + said("Answer: d"),
    ]
    rewards = reward(
        prompts=[None] * 7,
        completions=completions,
        completion_ids=[[]] * 7,
        best_moves=[["c", "h"]] * 7,
        trainer_state=object(),
    )
    assert rewards == [1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0]


@pytest.mark.parametrize(
    ("completions", "best_moves", "cause"),
    [
        (["a", "b"], [["a"]], "an entry for each answer"),
        ("a", [["a"]], "must be lists"),
        (["a"], ["ab"], "a list for each completion"),
        ([7], [["a"]], "text or a list of messages"),
    ],
)
def test_the_reward_refuses_columns_that_do_not_fit(completions, best_moves, cause):
    with pytest.raises(ValueError, match=cause):
        reward(completions, best_moves)
