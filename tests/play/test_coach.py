"""The coach against the plain model of the rules: no advice worsens the result, and no statement is false."""

import random
import re
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

import model
import positions
from blackhole_rl.agents import solve_pencil
from blackhole_rl.envs import Board, Position
from blackhole_rl.envs.pencil.game import Pencil
from blackhole_rl.envs.record import Record
from blackhole_rl.envs.solitaire.game import Solitaire
from blackhole_rl.play.coach import solitaire as solitaire_coach
from blackhole_rl.play.coach.pencil import FIRST_SEAT, PencilCoach
from blackhole_rl.play.coach.solitaire import SolitaireCoach
from blackhole_rl.play.tables import table_for

POSITIONS = 200  # of each variant
VALUES = {"win": 1, "draw": 0, "loss": -1, "lose": -1}
CARD = r"(?:10|[2-9AJQK])[♠♥♦♣]"


def check(text, claims):
    """The whole text must be made of these claims, each a pattern and a test of what it captures."""
    rest = text
    for pattern, holds in claims.items():
        for match in re.finditer(pattern, rest):
            assert holds(*match.groups()), f"{match[0]!r} is false, in {text!r}"
        rest = re.sub(pattern, "", rest)
    assert not rest.strip(), f"nothing checks {rest!r}"


def place(name):
    return ord(name[-1]) - ord("a") + (26 * (ord(name[0]) - ord("a") + 1) if len(name) > 1 else 0)


def pencil(letters, rows=6):
    return Record(Pencil(rows), Position(letters, rows).moves)


# The pencil game


def value(game):
    return np.sign(positions.pencil_margin(game))


def keeping(game):
    return {move for move in game.empty() if -value(game.play(move)) == value(game)}


def endings(game):
    return (
        [game]
        if game.over()
        else [end for move in game.empty() for end in endings(game.play(move))]
    )


def pencil_claims(game, move):
    """All that the coach may say to the mover about a position and a move."""
    seat, number, after = game.mover(), len(game.moves) // 2 + 1, game.play(move)
    harms = {
        circle: game.total(seat, circle) - game.total(1 - seat, circle) for circle in game.empty()
    }
    touched = [other for other in model.neighbours(game.rows, move) if other in harms]

    def sure_holes(names, theirs):
        holes = set(map(place, re.split(", | and ", names)))
        good = all(end.margin(seat) > 0 for end in endings(after) if end.empty()[0] in holes)
        return (
            good
            and holes <= set(after.empty())
            and len(holes) > int(theirs) == len(after.empty()) // 2
        )

    return {
        r"Proved: with best play from here, you win\.": lambda: value(game) == 1,
        r"Proved: with best play from here, it is a draw\.": lambda: value(game) == 0,
        r"Proved: they can win from here, if they find the right moves\.": lambda: (
            value(game) == -1
        ),
        r"After it, (.+) are sure to be good holes for you, and they can fill only (\d+) of them\.": sure_holes,
        r"That leaves (\w+) as the black hole, and your sum round it is the lower\.": lambda hole: (
            after.empty() == [place(hole)] and after.margin(seat) > 0
        ),
        r"It would be (your worst|a bad) hole[^,]*, your (\d+) to their (\d+), and filling it takes[^.]+\.": (
            lambda rank, own, theirs: (
                [int(own), int(theirs)] == [game.total(seat, move), game.total(1 - seat, move)]
                and (rank == "your worst") == (harms[move] == max(harms.values()))
                and harms[move] > 0
            )
        ),
        rf"The neighbours of (\w+) are all filled, so your {number} can never count against you\.": lambda name: (
            place(name) == move and not touched
        ),
        rf"Even with your {number}, they have more round every empty circle next to \w+\.": lambda: (
            all(after.total(seat, other) < after.total(1 - seat, other) for other in touched)
        ),
        r"The empty circles next to \w+ are bad for you already\.": lambda: all(
            harms[at] > 0 for at in touched
        ),
        rf"In \w+, your {number} touches only (one|two) empty circles?\.": lambda count: (
            len(touched) == {"one": 1, "two": 2}[count]
        ),
        r"It works out best when looking ahead\.": lambda: move in keeping(game),
        r"Careful: filling (\w+), your worst hole, gives up the (\w+)\.": lambda name, aim: (
            harms[place(name)] == max(harms.values()) > 0
            and -value(game.play(place(name))) < VALUES[aim] == value(game)
        ),
        r"They can answer in (\w+), and (\w+)\.": lambda name, aim: (
            -value(after.play(place(name))) == VALUES[aim]
        ),
        r"It leaves (\w+) as the black hole\.": lambda hole: after.empty() == [place(hole)],
    }


@pytest.mark.parametrize("rows", [2, 5, 6, 9, 10])
def test_pencil_hints(rows):
    circles = rows * (rows + 1) // 2
    for seed in range(POSITIONS if rows > 2 else 6):
        game = positions.pencil(seed, max(circles - 2 - seed % 4 - (seed % 40 == 3), 0), rows)
        hint = PencilCoach().hint(Record(Pencil(rows), game.moves))
        assert (
            hint["proved"] and hint["answers"] and {hint["move"], *hint["answers"]} <= keeping(game)
        )
        check(f"{hint['question']} {hint['reason']} {hint['outlook']}", hint_claims(game, hint))


def hint_claims(game, hint):
    seat, answers = game.mover(), set(hint["answers"])

    def least(score):
        return {circle for circle in game.empty() if score(circle) == min(map(score, game.empty()))}

    return pencil_claims(game, hint["move"]) | {
        r"Which empty circle would hurt you most, if it became the black hole\?": lambda: (
            answers == least(lambda circle: game.total(1 - seat, circle) - game.total(seat, circle))
        ),
        r"Where would your \d+ touch the fewest empty circles\?": lambda: (
            answers
            == least(lambda circle: len(set(model.neighbours(game.rows, circle)) - set(game.moves)))
        ),
        r"Look ahead: which circle keeps the (\w+)\?": lambda aim: (
            answers == keeping(game) and VALUES[aim] == value(game)
        ),
    }


def test_earlier_pencil_hints_agree_with_the_solver():
    reported = Position(
        "u c m q a p k g l d r b f e"
    ).moves  # where filling the worst hole, s, loses
    for moves in [reported, *(positions.pencil(seed, seed % 15).moves for seed in range(15))]:
        hint, solution = (
            PencilCoach().hint(Record(Pencil(), moves)),
            solve_pencil(moves, memory_mb=16),
        )
        assert hint["proved"] and {hint["move"], *hint["answers"]} <= set(
            getattr(solution, solution.value)
        )


@pytest.mark.parametrize("rows", [5, 6, 10])
def test_pencil_reviews(rows):
    end = rows * (rows + 1) // 2 - 1
    for seed in range(40):
        moves, opening = positions.pencil(seed, end, rows).moves, end - 4
        games = {ply: model.Pencil(moves[:ply], rows) for ply in range(opening, end + 1)}
        review = PencilCoach().review(Record(Pencil(rows), moves, opening=opening))
        for_first = [value(game) * (-1) ** ply for ply, game in games.items()]
        assert [VALUES[step["result"]] for step in review["steps"]] == for_first
        blunders = [ply for ply in range(opening, end) if moves[ply] not in keeping(games[ply])]
        assert [mistake["ply"] for mistake in review["mistakes"]] == blunders
        assert ("lost from the start" in review["summary"]) == (not blunders and for_first[0] != 0)
        for remark in review["mistakes"] + review["remarks"]:
            game = games[remark["ply"]]
            assert remark["better"] in (None, *keeping(game))
            check(f"{remark['text']} {remark['why']}", remark_claims(game, moves[remark["ply"]]))


def remark_claims(game, move):
    after, margin = game.play(move), positions.pencil_margin
    return pencil_claims(game, move) | {
        rf"{('First', 'Second')[game.mover()]} player's {len(game.moves) // 2 + 1} in (\w+)": lambda name: (
            place(name) == move
        ),
        r"turned a (\w+) into a (\w+)\. Circle (\w+) was better\.": lambda before, left, better: (
            VALUES[before]
            == value(game)
            == -value(game.play(place(better)))
            > -value(after)
            == VALUES[left]
        ),
        r"was well found: no other move kept the (\w+)\.": lambda aim: (
            keeping(game) == {move} and VALUES[aim] == value(game)
        ),
        r"was the best try: only (\d+) of the (\d+) replies kept the win\.": lambda good, replies: (
            (int(good), int(replies), 1) == (len(keeping(after)), len(after.empty()), value(after))
        ),
        r"gave ground: it loses by (\d+) against [^,]+, and circle (\w+) by only (\d+)\.": lambda lost, name, least: (
            int(lost) == margin(after) > margin(game.play(place(name))) == int(least) > 0
        ),
    }


def test_a_review_proves_the_first_moves_too():
    review = PencilCoach().review(pencil("j o m r n e i s f p c t a u b q h k d l"))
    assert review["mistakes"][0]["ply"] == 2 and review["mistakes"][0]["before"] == "win"
    assert [step["result"] for step in review["steps"][:3]] == ["win"] * 3


def test_a_game_lost_from_the_start_is_explained():
    record, table = Record(Pencil()), table_for(Pencil())
    while not record.is_over:
        record = record.play(
            record.position.empty[0] if record.position.mover else table.coach.hint(record)["move"]
        )
    review = table.coach.review(record)
    assert "second player was lost from the start" in review["summary"] and not review["mistakes"]
    assert any(remark["seat"] == 1 for remark in review["remarks"])


@pytest.mark.parametrize("rows", FIRST_SEAT)
def test_what_is_said_of_the_first_seat(rows):
    assert solve_pencil(rows=rows, memory_mb=16).value in FIRST_SEAT[rows]


def test_on_a_large_board_the_coach_says_what_it_cannot_prove():
    hint = PencilCoach().hint(Record(Pencil(9), (0, 1)))
    assert not hint["proved"] and "estimate" in hint["outlook"]
    review = PencilCoach().review(Record(Pencil(9), (0, 1)))
    assert "too early" in review["summary"] and {step["result"] for step in review["steps"]} == {
        "unknown"
    }


# The solitaire

VARIANTS = [Solitaire(hidden, wrap) for hidden in (False, True) for wrap in (True, False)]
most = positions.most_cards


def card(label):
    return label[:-1].replace("10", "T") + "SHDC"["♠♥♦♣".index(label[-1])]


def fan_of(game, label):
    return next(fan for fan in game.playable() if game.fans[fan][-1] == card(label))


def can_win(game):
    return most(game) == len(game.cards())


@cache
def small_games(wrap):
    games = (positions.solitaire(seed, 1 + seed % 12, wrap) for seed in range(2 * POSITIONS))
    return [game for game in games if game.playable()][:POSITIONS]


def record_of(game, variant, moves=()):
    return Record(variant, tuple(moves), Board(game.fans, game.hole))


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_solitaire_hints(variant):
    assert len(small_games(variant.wrap)) == POSITIONS
    for game in small_games(variant.wrap):
        check_solitaire_hint(game, variant, SolitaireCoach().hint(record_of(game, variant)))


def check_solitaire_hint(game, variant, hint):
    buried = {fan for fan, cards in enumerate(game.fans) if variant.hidden and len(cards) > 1}
    best = {fan for fan in game.playable() if 1 + most(game.play(fan)) == most(game)}
    followed = {fan for fan in game.playable() if set(game.play(fan).playable()) - ({fan} & buried)}
    answers, after = set(hint["answers"]), game.play(hint["move"])
    assert hint["proved"] == (not buried)
    # Where cards are face down, the advice must still never be a move that plainly ends the game.
    sound = (followed | buried & set(game.playable()) or set(game.playable())) if buried else best
    assert {hint["move"], *answers} <= sound

    def is_chain(labels):
        now = game
        for label in labels.split(", "):
            now = now.play(fan_of(now, label))
        return most(game) == most(now) + len(labels.split(", "))

    check(
        " ".join(hint[part] for part in ("question", "reason", "outlook")),
        {
            r"One card is left\. Does it fit\? Point to it\.|It is the last card\.": lambda: (
                len(game.cards()) == 1
            ),
            r"Only one card fits\. Which is it\?|It is the only card that fits\.": lambda: (
                len(game.playable()) == 1
            ),
            r"Which card could you play, and already see another to play after it\?": lambda: (
                answers == followed
            ),
            r"Which move would leave you the most to choose from\?": lambda: buried and not answers,
            r"Look ahead: which card keeps the game winnable\?": lambda: (
                can_win(game) and answers == best
            ),
            r"Look ahead: which card lets you play the most cards\?": lambda: answers == best,
            rf"Play ({CARD})\.": lambda label: card(label) == after.hole,
            r"It uncovers a new card\.": lambda: hint["move"] in buried,
            rf"It uncovers ({CARD})\.": lambda label: (
                not buried and after.fans[hint["move"]][-1] == card(label)
            ),
            r"It starts the chain ([^.]+)\.": is_chain,
            rf"({CARD}) can follow it\.": lambda label: (
                fan_of(after, label) not in {hint["move"]} & buried
            ),
            r"Proved: this move keeps the game winnable\.": lambda: can_win(after),
            r"Proved: (this cannot be won, and )?the most that you can still play is (\d+) cards?\.": lambda _, count: (
                int(count) == most(game) < len(game.cards())
            ),
            r"This is an estimate, from the cards that you can see\.": lambda: buried,
        },
    )


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_solitaire_reviews(variant, monkeypatch):
    monkeypatch.setattr(solitaire_coach, "_DETERMINIZATIONS", 8)
    for seed, start in enumerate(small_games(variant.wrap)):
        games, moves, rng = [start], [], random.Random(seed)
        while games[-1].playable():
            moves.append(rng.choice(games[-1].playable()))
            games.append(games[-1].play(moves[-1]))
        check_solitaire_review(
            games, variant, SolitaireCoach().review(record_of(start, variant, moves))
        )


def check_solitaire_review(games, variant, review):
    start, totals = games[0], [ply + most(game) for ply, game in enumerate(games)]
    assert [step["result"] == "win" for step in review["steps"]] == list(map(can_win, games))
    assert can_win(start) or [step["cards"] for step in review["steps"]] == totals
    drops = [ply for ply in range(len(games) - 1) if totals[ply + 1] < totals[ply]]
    expected = drops[:1] if can_win(start) else [] if variant.wrap else drops
    assert [mistake["ply"] for mistake in review["mistakes"]] == expected
    check(
        review["summary"],
        {
            r"The game was won, so no move was a mistake\.": games[-1].won,
            r"Proved: the position that this game began from could (never )?be won\.": lambda never: (
                can_win(start) != bool(never)
            ),
            rf"The chance was lost with ({CARD}) from fan \w\.": lambda label: (
                card(label) == games[drops[0] + 1].hole
            ),
            r"The best line\D* (\d+) cards?, and this game played (\d+)\.": lambda best, played: (
                [int(best), int(played)] == [totals[0], totals[-1]]
            ),
        },
    )
    for remark in review["mistakes"] + review["remarks"]:
        check(
            f"{remark['text']} {remark['why']}",
            move_claims(games[remark["ply"]], remark["ply"], variant),
        )


def move_claims(game, ply, variant):
    def after(label):
        return game.play(fan_of(game, label))

    move = rf"({CARD}) from fan \w"
    return {
        rf"{move} lost the game\. {move} would have kept the win\.": lambda played, better: (
            can_win(after(better)) and not can_win(after(played))
        ),
        rf"{move} cost (\d+) cards?\. {move} would have let you play (\d+) in all\.": lambda own, cost, better, total: (
            most(after(better)) - most(after(own)) == int(cost)
            and ply + 1 + most(after(better)) == int(total)
        ),
        rf"{move} was well chosen: {move} would have lost\. \2 from fan \w was a trap\.": lambda played, trap: (
            can_win(after(played)) and not can_win(after(trap))
        ),
        rf"After ({CARD}), no card fits\.": lambda label: not after(label).playable(),
        rf"After ({CARD}), nothing is left for ({CARD}) to go on\.": lambda label, stranded: (
            card(stranded) in after(label).cards()
            and not any(
                model.Solitaire((), base, game.wrap).fits(card(stranded)) for base in game.cards()
            )
        ),
        rf"After ({CARD}), at most (\d+) of the (\d+) cards left can be played\.": lambda label, count, left: (
            [int(count), int(left)] == [most(after(label)), len(after(label).cards())]
        ),
        r"You could not have known: [^.]+\.": lambda: (
            variant.hidden and sum(len(fan[:-1]) for fan in game.fans) > 1
        ),
    }


def solitaire(deal, letters, **rules):
    return Record(Solitaire(**rules), tuple(map(place, letters.split())), deal)


def stuck(record):
    while not record.is_over:
        record = record.play(record.position.playable(record.game.wrap)[0])
    return record


def test_without_wrap_a_review_counts_cards():
    review = SolitaireCoach().review(stuck(solitaire(8, "", wrap=False)))
    assert "plays 48 cards" in review["summary"] and "never be won" not in review["summary"]
    assert review["mistakes"][0]["before"] == "48 cards" and review["mistakes"][0][
        "text"
    ].startswith("Move ")


def test_a_lost_position_is_not_called_a_lost_deal():
    lost = stuck(solitaire(2, "")).positions()[-2]
    text = SolitaireCoach().winnable(Record(Solitaire(), (), lost))["text"]
    assert "position" in text and "deal" not in text


def test_only_bad_luck_is_excused():
    in_plain_view = solitaire(67, "f a o a g l i c e e i e d a b f j b j o j", hidden=True)
    (mistake,) = SolitaireCoach().review(in_plain_view)["mistakes"]
    assert "could not have known" not in mistake["text"]
    # The two twos look alike from above. Only the one that lies on the three wins.
    alike = Record(Solitaire(hidden=True), (1,), Board([["3H", "2H"], ["KH", "AD", "2D"]], "AH"))
    (mistake,) = SolitaireCoach().review(stuck(alike))["mistakes"]
    assert "could not have known" in mistake["text"]


@pytest.mark.parametrize("question", ["winnable", "review"])
def test_one_time_limit_covers_all_the_solving_for_a_question(monkeypatch, question):
    clock = [0.0]

    def slow_solve(self, state, max_played, time_limit):
        clock[0] += min(time_limit, 4)
        return SimpleNamespace(
            verdict="unwinnable" if time_limit >= 4 else "unknown", max_played=None
        )

    monkeypatch.setattr(solitaire_coach.Solver, "solve", slow_solve)
    monkeypatch.setattr(solitaire_coach, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    said = str(getattr(SolitaireCoach(), question)(stuck(solitaire(2, ""))))
    assert "cannot be won" in said and "never" not in said and clock[0] == 10
