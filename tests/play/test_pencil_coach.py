"""The pencil coach against the plain model: no advice worsens the result, and nothing is false."""

import re
import string
from functools import cache

import numpy as np
import pytest
from claims import Claims, claim

import model
import positions
from blackhole_rl.agents import solve_pencil
from blackhole_rl.envs import Position, make_game
from blackhole_rl.envs.record import Record
from blackhole_rl.play.coach.pencil import FIRST_SEAT, PencilCoach

COACH = PencilCoach()
VALUES = {"win": 1, "draw": 0, "loss": -1}


def record_of(moves=(), rows=6, opening=0):
    return Record(make_game("pencil", rows=rows), tuple(moves), opening=opening)


def circle_named(name):
    """The names run from a to z, and then from aa."""
    circle = string.ascii_lowercase.index(name[-1])
    if len(name) == 2:
        circle += 26 * (1 + string.ascii_lowercase.index(name[0]))
    return circle


# What the model knows. Its search is cached, so all these tests share what it has solved.


def value(game):
    """1, 0 or -1 for the player to move."""
    return np.sign(positions.pencil_margin(game))


def value_of_move(game, move):
    return -value(game.play(move))


@cache
def best_moves(game):
    return frozenset(move for move in game.empty() if value_of_move(game, move) == value(game))


def endings(game):
    """Every finished game that can follow."""
    if game.over():
        return [game]
    found = []
    for move in game.empty():
        found += endings(game.play(move))
    return found


def harm(game, seat, circle):
    """How much more this seat has round the circle than the other."""
    return game.total(seat, circle) - game.total(1 - seat, circle)


def empty_neighbours(game, circle):
    return [other for other in model.neighbours(game.rows, circle) if other not in game.moves]


def keys_with(number, numbers):
    return {key for key in numbers if numbers[key] == number}


# What the coach may say


class MoveClaims(Claims):
    """The reasons for a move, said to its player."""

    def __init__(self, game, move):
        self.game = game
        self.move = move
        self.after = game.play(move)
        self.seat = game.mover()
        self.number = len(game.moves) // 2 + 1
        self.harms = {circle: harm(game, self.seat, circle) for circle in game.empty()}
        self.touched = empty_neighbours(game, move)

    @claim(
        r"After it, (.+) are sure to be good holes for you, "
        r"and they can fill only (\d+) of them\."
    )
    def sure_holes(self, names, their_moves):
        holes = {circle_named(name) for name in re.split(", | and ", names)}
        assert holes <= set(self.after.empty())
        assert int(their_moves) == len(self.after.empty()) // 2
        assert len(holes) > int(their_moves)
        for ending in endings(self.after):
            if ending.empty()[0] in holes:
                assert ending.margin(self.seat) > 0

    @claim(r"That leaves (\w+) as the black hole, and your sum round it is the lower\.")
    def winning_last_move(self, hole):
        assert self.after.empty() == [circle_named(hole)]
        assert self.after.margin(self.seat) > 0

    @claim(
        r"It would be (your worst hole|a bad hole for you), your (\d+) to their (\d+), "
        r"and filling it takes that ending away\."
    )
    def bad_hole(self, kind, own, theirs):
        assert int(own) == self.game.total(self.seat, self.move)
        assert int(theirs) == self.game.total(1 - self.seat, self.move)
        assert self.harms[self.move] > 0
        is_worst = self.harms[self.move] == max(self.harms.values())
        assert is_worst == (kind == "your worst hole")

    @claim(r"The neighbours of (\w+) are all filled, so your (\d+) can never count against you\.")
    def no_empty_neighbour(self, name, number):
        assert circle_named(name) == self.move
        assert int(number) == self.number
        assert not self.touched

    @claim(r"Even with your (\d+), they have more round every empty circle next to \w+\.")
    def neighbours_stay_good(self, number):
        assert int(number) == self.number
        for circle in self.touched:
            assert harm(self.after, self.seat, circle) < 0

    @claim(r"The empty circles next to \w+ are bad for you already\.")
    def neighbours_are_bad(self):
        for circle in self.touched:
            assert self.harms[circle] > 0

    @claim(r"In \w+, your (\d+) touches only (one|two) empty circles?\.")
    def few_empty_neighbours(self, number, count):
        assert int(number) == self.number
        assert len(self.touched) == {"one": 1, "two": 2}[count]

    @claim(r"It works out best when looking ahead\.")
    def best_by_search(self):
        assert self.move in best_moves(self.game)


class HintClaims(MoveClaims):
    """A hint's question and outlook, beside its reason."""

    def __init__(self, game, hint):
        super().__init__(game, hint["move"])
        self.answers = set(hint["answers"])

    @claim(r"Which empty circle would hurt you most, if it became the black hole\?")
    def asks_for_worst_hole(self):
        assert self.answers == keys_with(max(self.harms.values()), self.harms)

    @claim(r"Where would your \d+ touch the fewest empty circles\?")
    def asks_for_safest_circle(self):
        counts = {circle: len(empty_neighbours(self.game, circle)) for circle in self.game.empty()}
        assert self.answers == keys_with(min(counts.values()), counts)

    @claim(r"Careful: filling (\w+), your worst hole, gives up the (\w+)\.")
    def warns_of_trap(self, name, aim):
        trap = circle_named(name)
        assert self.harms[trap] == max(self.harms.values())
        assert self.harms[trap] > 0
        assert VALUES[aim] == value(self.game)
        assert value_of_move(self.game, trap) < VALUES[aim]

    @claim(r"Look ahead: which circle keeps the (\w+)\?")
    def asks_to_look_ahead(self, aim):
        assert self.answers == best_moves(self.game)
        assert VALUES[aim] == value(self.game)

    @claim(r"Proved: with best play from here, you win\.")
    def is_won(self):
        assert value(self.game) == 1

    @claim(r"Proved: with best play from here, it is a draw\.")
    def is_drawn(self):
        assert value(self.game) == 0

    @claim(r"Proved: they can win from here, if they find the right moves\.")
    def is_lost(self):
        assert value(self.game) == -1


class RemarkClaims(MoveClaims):
    """What a review says of a move that was made."""

    @claim(r"(First|Second) player's (\d+) in (\w+)")
    def names_the_move(self, player, number, name):
        assert player == ("First", "Second")[self.seat]
        assert int(number) == self.number
        assert circle_named(name) == self.move

    @claim(r"turned a (\w+) into a (\w+)\. Circle (\w+) was better\.")
    def mistake(self, before, after, better):
        assert VALUES[before] == value(self.game)
        assert VALUES[before] == value_of_move(self.game, circle_named(better))
        assert VALUES[after] == value_of_move(self.game, self.move)
        assert VALUES[after] < VALUES[before]

    @claim(r"They can answer in (\w+), and (\w+)\.")
    def refutation(self, reply, aim):
        assert value_of_move(self.after, circle_named(reply)) == VALUES[aim]

    @claim(r"It leaves (\w+) as the black hole\.")
    def last_move(self, hole):
        assert self.after.empty() == [circle_named(hole)]

    @claim(r"was well found: no other move kept the (\w+)\.")
    def only_good_move(self, aim):
        assert best_moves(self.game) == {self.move}
        assert VALUES[aim] == value(self.game)

    @claim(r"was the best try: only (\d+) of the (\d+) replies kept the win\.")
    def best_try(self, winning, replies):
        assert value(self.after) == 1
        assert int(winning) == len(best_moves(self.after))
        assert int(replies) == len(self.after.empty())

    @claim(r"gave ground: it loses by (\d+) against best play, and circle (\w+) by only (\d+)\.")
    def lost_ground(self, loss, better, least_loss):
        assert int(loss) == positions.pencil_margin(self.after)
        assert int(least_loss) == positions.pencil_margin(self.game.play(circle_named(better)))
        assert int(loss) > int(least_loss) > 0


# Hints


@pytest.mark.parametrize(("rows", "count"), [(2, 6), (5, 200), (6, 200), (9, 200), (10, 200)])
def test_hints_near_the_end(rows, count):
    circles = rows * (rows + 1) // 2
    for seed in range(count):
        empty = 2 + seed % 4
        if seed % 40 == 3:
            empty = 6  # only a few, since the model is slow to search them
        game = positions.pencil(seed, max(circles - empty, 0), rows)

        hint = COACH.hint(record_of(game.moves, rows))
        assert hint["proved"]
        assert hint["answers"]
        assert {hint["move"], *hint["answers"]} <= best_moves(game)
        HintClaims(game, hint).check(hint["question"], hint["reason"], hint["outlook"])


def test_earlier_hints_agree_with_the_solver():
    games = [positions.pencil(seed, placed=seed).moves for seed in range(15)]
    games.append(Position("u c m q a p k g l d r b f e").moves)  # filling the worst hole, s, loses
    for moves in games:
        hint = COACH.hint(record_of(moves))
        solution = solve_pencil(moves, memory_mb=16)
        keeping_the_result = set(getattr(solution, solution.value))
        assert hint["proved"]
        assert {hint["move"], *hint["answers"]} <= keeping_the_result


@pytest.mark.parametrize("rows", FIRST_SEAT)
def test_what_is_said_of_the_first_seat(rows):
    assert solve_pencil(rows=rows, memory_mb=16).value in FIRST_SEAT[rows]


# Reviews


@pytest.mark.parametrize("rows", [5, 6, 10])
def test_reviews_of_the_last_four_moves(rows):
    end = rows * (rows + 1) // 2 - 1
    opening = end - 4
    for seed in range(40):
        moves = positions.pencil(seed, end, rows).moves
        games = {ply: model.Pencil(moves[:ply], rows) for ply in range(opening, end + 1)}
        review = COACH.review(record_of(moves, rows, opening))

        for_first_seat = [-value(game) if game.mover() else value(game) for game in games.values()]
        assert [VALUES[step["result"]] for step in review["steps"]] == for_first_seat

        blunders = [ply for ply in range(opening, end) if moves[ply] not in best_moves(games[ply])]
        assert [mistake["ply"] for mistake in review["mistakes"]] == blunders

        was_decided = not blunders and for_first_seat[0] != 0
        assert ("lost from the start" in review["summary"]) == was_decided

        for remark in review["mistakes"] + review["remarks"]:
            ply = remark["ply"]
            assert remark["better"] in (None, *best_moves(games[ply]))
            RemarkClaims(games[ply], moves[ply]).check(remark["text"], remark["why"])


def test_a_review_proves_the_first_moves_too():
    moves = Position("j o m r n e i s f p c t a u b q h k d l").moves
    review = COACH.review(record_of(moves))
    assert review["mistakes"][0]["ply"] == 2
    assert review["mistakes"][0]["before"] == "win"
    assert [step["result"] for step in review["steps"][:3]] == ["win", "win", "win"]


def test_a_game_lost_from_the_start_is_explained():
    record = record_of()
    while not record.is_over:
        if record.position.mover == 0:
            record = record.play(COACH.hint(record)["move"])
        else:
            record = record.play(record.position.empty[0])

    review = COACH.review(record)
    assert "second player was lost from the start" in review["summary"]
    assert not review["mistakes"]
    assert any(remark["seat"] == 1 for remark in review["remarks"])


def test_on_a_large_board_the_coach_says_what_it_cannot_prove():
    record = record_of((0, 1), rows=9)
    hint = COACH.hint(record)
    assert not hint["proved"]
    assert "estimate" in hint["outlook"]

    review = COACH.review(record)
    assert "too early" in review["summary"]
    assert {step["result"] for step in review["steps"]} == {"unknown"}
