import contextlib
import io
import itertools
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blackhole_rl.envs import Board, format_board, parse_board, read_board
from blackhole_rl.envs.solitaire.played import played_cards
from blackhole_rl.envs.solitaire.text import to_text

SAMPLES = Path(__file__).parents[1] / "fixtures" / "boards"
CLEAN = (SAMPLES / "deal-2.txt").read_text()
JSON = (SAMPLES / "deal-2.json").read_text()
FANS = [line.split() for line in CLEAN.splitlines()[1:]]
DEAL = Board(FANS)
LATE = "Foundations: 5H\nQD JC\n4C\n7C 6D\n"
SYMBOLS = str.maketrans("SHDC", "♠♥♦♣")


def rows(pattern, gap=" ", start=1):
    """Deal 2, a line a fan. In the pattern, `n` is a fan's number and `a` is its letter."""
    text = ""
    for index, fan in enumerate(FANS):
        text += pattern.format(n=start + index, a=chr(ord("a") + index), fan=gap.join(fan)) + "\n"
    return text


@st.composite
def boards(draw):
    """Whole deals with any starting card, and positions with fans cut down at random."""
    deck = draw(st.permutations(["AS", *(card for fan in FANS for card in fan)]))
    starts = range(1, 52, 3)
    if draw(st.booleans()):
        return Board([deck[start : start + 3] for start in starts], deck[0])
    deck.remove("AS")
    fans = []
    for start in starts:
        height = draw(st.integers(0, 3))
        fans.append(deck[start : start + height])
    return Board(fans, deck[0])


def test_both_formats_are_read_and_written_as_in_the_samples():
    assert read_board(SAMPLES / "deal-2.txt") == DEAL
    assert read_board(str(SAMPLES / "deal-2.json")) == DEAL
    assert Board.deal(2) == DEAL
    assert format_board(DEAL) == CLEAN
    assert json.loads(format_board(DEAL, "solvitaire")) == json.loads(JSON)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", "\n\n").replace(" ", "\u00a0"),
        CLEAN.replace("QD JC TC", "\x1b[32mQD JC TC\x1b[0m  # the hard one"),
        "Black Hole: Tuesday\n======\n" + CLEAN + "\nNote: start with 2S\n",
        "Day 2\n2\nAs dealt by Ann\n" + rows("{fan}"),
        "AS\n" + rows("{fan}"),
        rows("{fan}") + "Hole = as",
        rows("{fan}", "").replace("T", "10").lower(),
        rows(": {fan}"),
        rows("- {fan}", " - "),
        rows("Fan {n}: {fan}", start=0),
        rows("#{n} {fan}", "/"),
        rows("{a}) {fan}"),
        rows("{n}.0,{fan}", ","),
        "".join(reversed(rows("{n}. {fan}").splitlines(keepends=True))),
        'sep=;\n"Foundations:";"AS";;\n;;;\n' + rows('"{fan}";;', '";"'),
        "fan\tbottom\tmiddle\ttop\n" + rows("{n}\t{fan}\t", "\t"),
        "| Fan | Cards |\n|---|---|\n" + rows("| {n} | {fan} |"),
        re.sub("([♠♥♦♣])", " \\1\ufe0f", rows("{fan}").translate(SYMBOLS)),
        rows("{fan}").translate(str.maketrans("SHDC", "\x06\x03\x04\x05")).encode() + b"\x1a",
        "// saved today\n" + JSON.lower(),
        f"```json\n{JSON}\n```",
        json.dumps(FANS),
        JSON.replace('"A', '"1').replace('"J', '"11').replace('"Q', '"12').replace('"K', '"13'),
        "Black Hole as dealt by Ann\nHole: AS (to start)\n"
        + rows("{fan}")
        + "2S is the best start",
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_ordinary_variations(text):
    assert parse_board(text) == DEAL


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_encodings(encoding):
    for text in (JSON, CLEAN, "\ufeff" + JSON, "\ufeff" + CLEAN.translate(SYMBOLS)):
        assert parse_board(text.encode(encoding)) == DEAL


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_suit_symbols_in_a_wide_encoding_need_no_byte_order_mark(encoding):
    assert parse_board(CLEAN.translate(SYMBOLS).encode(encoding)) == DEAL


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
@pytest.mark.parametrize("gap", ["\u00a0", " \u2013 ", "\u201d,\u201c"], ids=ascii)
def test_a_legacy_encodings_spaces_dashes_and_quotes_separate_cards(gap, encoding):
    assert parse_board(rows("{fan}", gap).encode(encoding)) == DEAL


def test_a_suit_that_cannot_be_decoded_is_refused():
    with pytest.raises(ValueError, match=r"line 3: unknown card .*UTF-8"):
        parse_board(LATE.replace("4C", "4♣").encode("cp949"))


@pytest.mark.parametrize(
    "headings",
    [
        "Bottom,Middle,Top",
        "Buried,Buried,Top card",
        "Bottom card,Second card,Third card",
        "Card 1,Card 2,Card 3",
        "First card,Second card,Third card",
        "1st,2nd,3rd",
        "Column0,Column1,Column2",
        "Card A,Card B,Card C",
        "card,card,card",
        "bottom middle top",
        "Bottom,Middle,Top,Notes",
        "# top card last",
        "# top = last card",
        "First card is the bottom",
        '"My deal, as dealt, on Monday",,',
    ],
)
def test_headings_that_put_the_top_card_last_or_only_number_the_cards(headings):
    assert parse_board(f"{headings}\n" + rows("{fan}", ",")) == DEAL


@pytest.mark.parametrize("gap", [",", ";", "\t", " | "], ids=ascii)
@pytest.mark.parametrize(
    "headings",
    [
        "Top card,Second card,Third card",
        "Top,2nd,3rd",
        "Top,Mid,Bot",
        "Top card,Cards under it,",
        "Bottom,Top,Middle",
        "Play first,Play second,Play third",
        "Fan,Top,Under,Last",
        "Top,2nd from top,3rd from top",
        "Card 1 (top),Card 2,Card 3",
        "Card 3,Card 2,Card 1",
        "Seen,Hidden,Hidden",
        "Oben,Mitte,Unten",
        "# top,second,third",
    ],
)
def test_other_headings_are_refused_with_the_way_to_say_the_order(headings, gap):
    with pytest.raises(ValueError, match=r"line 2: .*top card last.*'Bottom, Middle, Top'"):
        parse_board(f"My deal\n{headings.replace(',', gap)}\n" + rows("{fan}", gap))


@pytest.mark.parametrize(
    ("title", "encoding"), [("Donné", "mac-roman"), ("Расклад", "cp1251"), ("配り表", "cp932")]
)
def test_legacy_encodings(title, encoding):
    assert parse_board(f"{title}\n{CLEAN}".encode(encoding)) == DEAL


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("9H", "9D"), "line 10: duplicate card 9D .*line 6"),
        (CLEAN.replace("5D", "1D"), "line 7: unknown card '1D'"),
        (CLEAN.replace(" 9H", ""), "missing cards: 9H "),
        (CLEAN.replace("TC\nQC", "TC QC\n"), "line 2: 4 cards"),
        (CLEAN.replace(" JH", "\nJH"), "line 19: more than 17 fans"),
        (CLEAN.replace("AS", "-"), "line 1: the hole must show one card.*Golf"),
        (CLEAN.replace("Foundations: AS", "Fundations: 5H"), "line 1: write the hole"),
        (CLEAN.replace("Foundations: AS", "Hole: 5X"), "line 1: unknown card '5X'"),
        (
            CLEAN.replace("Foundations: AS", "Hole: 2 of spades"),
            "line 3: duplicate card 2S .*line 1",
        ),
        (CLEAN.replace("Foundations: AS", "Hole card: 2S"), "line 3: duplicate card 2S .*line 1"),
        (
            CLEAN.replace("Foundations: AS", "Hole: deuce"),
            "line 1: unknown card 'deuce'; write a card as",
        ),
        ("Talon: TH 3H QC\nFoundations: JD\n2D 9H 4S 5C 6C", "line 1: a talon belongs to Golf"),
        ("Queen of Hearts\n" + LATE, "line 1: if this is a fan"),
        ("Hole: 5H", "empty: write one fan a line"),
        ("Kreuz drei, Pik acht\nHole: 5H", "empty: write one fan a line"),
        ('{"tableau piles": [], "hole": "5H"}', "empty"),
        (
            LATE.replace("4C", "this one is gone"),
            "line 3: unknown card 'this'.*put '# ' before a note",
        ),
        ("Top card  Second card  Third card\n" + CLEAN, "line 1: .*top card last"),
        ("QD JC\n4C\nLast card in the hole was 6S", "line 3: write the hole as 'Hole: 6S'"),
        (CLEAN.replace("9D", "nine of dimonds"), "line 10: unknown card 'nine of dimonds'"),
        (CLEAN.replace("9H", "10C"), r"line 6: duplicate card 10C .*line 2\); the board has no 9H"),
        (LATE + "four clubz", "line 5: unknown card 'four clubz'"),
        ("four clubz\n" + LATE, "line 1: unknown card 'four clubz'"),
        (LATE + "J. KS", "line 5: 'J' may be a card with no suit"),
        (LATE + "J: KS", "line 5: 'J' may be a card with no suit"),
        ("Top / Middle / Buried\n" + CLEAN, "line 1: .*top card last"),
        ("Face up  Face down  Face down\n" + CLEAN, "line 1: .*top card last"),
        ("Card 3 Card 2 Card 1\n" + CLEAN, "line 1: .*top card last"),
        (CLEAN + CLEAN, "line 19: a second hole"),
        ("top,middle,bottom\n" + rows("{fan}", ","), "line 1: .*top card last"),
        (rows("{n}: {fan}").replace("3:", "2:", 1), "line 3: .*already given on line 2"),
        ("QD JC\n4C\n", "must name the card on its hole, as in 'Hole: 6S'"),
        ("Foundations: 5H\nA 6D", "line 2: unknown card 'A'"),
        (JSON.replace('"JC"', "11"), "fan 1: unknown card"),
        (JSON.replace('"JC"', '"14C"'), "fan 1: unknown card '14C'; write a card as"),
        (JSON.replace('"8C"', '"QD"'), "fan 2: duplicate card QD"),
        (JSON.replace('"hole"', '"hole": "2S", "Hole"'), "'hole' twice"),
        ('{\n"tableau piles": [', "line 2, column .*JSON"),
        ('{"a":' + "[" * 60_000, "nested too deeply"),
        (b" \r\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (bytes(100), "binary"),
        (CLEAN + " " * 65_536, "over 64 KB"),
        (None, "text or bytes"),
    ],
    ids=lambda value: ascii(value)[-25:],
)
def test_mistakes_are_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_board(text)


@pytest.mark.parametrize(
    "slip",
    ["1D", "8X 9Y", "KDKC1OC", "7 8D", "8", "king of clbs", "C3 S8", "#REF!,8D", "9: oops sorry"],
)
@pytest.mark.parametrize("place", [1, 2, 4])
def test_a_mistyped_fan_is_never_taken_for_a_note(slip, place):
    lines = LATE.splitlines()
    lines.insert(place, slip)
    cause = f"line {place + 1}: unknown card .*write a card as QD"
    with pytest.raises(ValueError, match=cause) as refusal:
        parse_board("\n".join(lines))
    if "oops" not in slip:
        assert "note" not in str(refusal.value)


@pytest.mark.parametrize(
    "slip", ["8X 9Y", "C3 S8", "♣3 ♠8", "3 of clbs, 8 of spades", "3 of clubs, 8 of spdes"]
)
def test_a_line_that_may_be_cards_is_never_a_title(slip):
    for text in (f"{slip}\n{LATE}", f"{slip}\nHole: KS"):
        with pytest.raises(ValueError, match="line 1: unknown card"):
            parse_board(text)


@pytest.mark.parametrize(
    "text",
    [
        "3 of clubs, 10 of spades\njack of diamonds\nHole: KS",
        "Hole card: King of Spades\nthree of clubs and the ten of spades\nJack Diamonds",
        "The hole is the king of spades\n1 3 of clubs; 10 of spades\n2 J of ♦",
        "Four deals\nIn the hole: KS\n3C 10S\nFan b. JD",
        "3 C, 10 S\nJ D\nHole: K S",
        '{"tableau piles": [["3C", "10S"], ["11D"]], "hole": "13S"}',
    ],
)
def test_cards_in_words_and_numbers(text):
    assert parse_board(text) == Board([["3C", "TS"], ["JD"]], "KS")


def test_a_won_game_reads_back():
    won = Board([], "5H")
    for text in (format_board(won), format_board(won, "solvitaire"), to_text(won)):
        assert parse_board(text) == won


def test_a_position_may_have_a_title_and_notes():
    board = parse_board(f"Stuck after 4H\n{LATE}\nWhat should come next?\n# perhaps 4C\n")
    assert board == Board([["QD", "JC"], ["4C"], ["7C", "6D"]], "5H")
    assert board.cards_played == 46


def test_labels_place_the_fans_of_a_position():
    assert parse_board("Foundations: 5H\n3: 4C\nq: 6D").playable() == [2, 16]


def test_with_another_starting_card_a_missing_card_must_be_one_that_was_played():
    text = CLEAN.replace("AS", "XX").replace("9H", "AS").replace("XX", "9H")
    assert parse_board(text).cards_played == 0
    assert parse_board(text.replace(" TC", "")).cards_played == 1
    with pytest.raises(ValueError, match="missing cards: 2S "):
        parse_board(text.replace(" 2S", ""))


def test_a_card_left_out_of_a_position_is_shown_with_a_warning():
    board = DEAL.play(12).play(7).play(1)
    assert played_cards(DEAL) == ((), None)
    assert played_cards(board) == (("AD", "2S", "KH"), None)
    assert "No chain" in played_cards(board, wrap=False).warning
    cards, warning = played_cards(parse_board(format_board(board).replace("4C ", "")))
    assert cards == ("AD", "2S", "4C", "KH")
    assert "No chain from the ace of spades to 2S" in warning


def test_a_game_that_began_with_another_card_is_said_to_have():
    text = CLEAN.replace("AS", "XX").replace("9H", "AS").replace("XX", "9H")
    assert played_cards(parse_board(text)) == ((), None)
    cards, warning = played_cards(parse_board(text.replace(" TC", "")))
    assert cards == ("9H", "TC")
    assert "begun the game" in warning


@pytest.mark.parametrize("wrap", [True, False])
def test_the_warning_agrees_with_trying_every_order(wrap):
    def is_chain(cards):
        ranks = ["A23456789TJQK".index(card[0]) for card in ("AS", *cards)]
        gaps = (1, 12) if wrap else (1,)
        return all(abs(one - other) in gaps for one, other in itertools.pairwise(ranks))

    deck = [card for fan in FANS for card in fan]
    pool = ["QD", "KH", "KS", "AD", "2S", "2H", "3C", "4C", "5H"]
    hands = [hand for size in range(1, 6) for hand in itertools.combinations(pool, size)]
    verdicts = []
    for hand in hands:
        left = [card for card in deck if card not in hand]
        fans = [left[start : start + 3] for start in range(0, 51, 3)]
        for last in hand:
            orders = [order for order in itertools.permutations(hand) if order[-1] == last]
            has_chain = any(is_chain(order) for order in orders)
            warning = played_cards(Board(fans, last), wrap).warning
            assert (warning is None) == has_chain
            verdicts.append(has_chain)
    assert 5 < sum(verdicts) < len(verdicts)


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-16"))))
    assert read_board("-") == DEAL


@pytest.mark.skipif(not Path("/dev/zero").exists(), reason="needs an endless file")
def test_an_endless_file_is_refused():
    with pytest.raises(ValueError, match="/dev/zero: too large"):
        read_board("/dev/zero")


def test_unknown_cards_cannot_be_written():
    with pytest.raises(ValueError, match="every card"):
        format_board(DEAL.face_down())


@given(
    boards(),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_a_round_trip_keeps_every_fan_in_its_place(board, line_end, encoding):
    solver_output = re.sub(r"\n(?!$)", "\n: ", format_board(board))
    for text in (
        format_board(board),
        format_board(board, "solvitaire"),
        to_text(board),
        solver_output,
    ):
        assert parse_board(text.replace("\n", line_end).encode(encoding)) == board


@settings(max_examples=300)
@given(boards(), st.data())
def test_one_wrong_letter_never_loses_a_card_in_silence(board, data):
    text = format_board(board)
    letters = [at for at in range(len("Foundations: "), len(text)) if text[at].isalnum()]
    place = data.draw(st.sampled_from(letters))
    slip = data.draw(st.sampled_from(["", *"01789AOQSXZaeo?é"]))
    with contextlib.suppress(ValueError):
        assert parse_board(text[:place] + slip + text[place + 1 :]).cards_left == board.cards_left


@settings(max_examples=300)
@given(
    st.binary()
    | st.text()
    | st.lists(st.sampled_from([*'{}[]":,#-\n 1a', "AS", "5H", "hole"])).map("".join)
)
def test_anything_gives_a_board_or_a_value_error(contents):
    with contextlib.suppress(ValueError):
        assert isinstance(parse_board(contents), Board)
