"""All that the pencil coach may say, with a check of each sentence."""

import re
import string
from functools import cache
from itertools import combinations

import numpy as np
from claims import Claims, claim

import model
import positions
from blackhole_rl.envs import Position
from blackhole_rl.solvers.pencil.solver import Solver

VALUES = {"win": 1, "draw": 0, "loss": -1}
VERBS = {"wins": 1, "draws": 0, "only draws": 0, "loses": -1}
MOST_EMPTY_FOR_MODEL = 6  # beyond this its search is too slow, and the solver stands in
MOST_EMPTY_FOR_MARGINS = 12  # from here on, the coach tells a small loss from a large one


def circle_named(name):
    """The names run from a to z, and then from aa."""
    circle = string.ascii_lowercase.index(name[-1])
    if len(name) == 2:
        circle += 26 * (1 + string.ascii_lowercase.index(name[0]))
    return circle


# What the model knows. Its search is cached, so all these tests share what it has solved.


@cache
def solver(rows):
    return Solver(rows, 64)


@cache
def margin(game):
    """What the player to move wins by, if both play for the margin."""
    if len(game.empty()) <= MOST_EMPTY_FOR_MODEL:
        return positions.pencil_margin(game)
    return solver(game.rows).margin(Position(game.moves, game.rows).state())


@cache
def value(game):
    """1, 0 or -1 for the player to move."""
    if len(game.empty()) <= MOST_EMPTY_FOR_MODEL:
        return np.sign(margin(game))
    return solver(game.rows).value(Position(game.moves, game.rows).state())


def value_of_move(game, move):
    return -value(game.play(move))


@cache
def best_moves(game):
    """Those that keep the result and, late in a lost game, lose by the least."""
    if value(game) < 0 and len(game.empty()) <= MOST_EMPTY_FOR_MARGINS:
        return frozenset(move for move in game.empty() if -margin(game.play(move)) == margin(game))
    return frozenset(move for move in game.empty() if value_of_move(game, move) == value(game))


def worst_case(game, seat, hole):
    """The most that `seat` can have round a hole beyond the other, however the rest is filled."""
    costs = []
    for ply in range(len(game.moves), len(game.circles()) - 1):
        number = ply // 2 + 1
        costs.append(number if ply % 2 == seat else -number)
    choices = combinations(costs, len(empty_neighbours(game, hole)))
    return harm(game, seat, hole) + max(sum(choice) for choice in choices)


def harm(game, seat, circle):
    """How much more this seat has round the circle than the other."""
    return game.total(seat, circle) - game.total(1 - seat, circle)


def empty_neighbours(game, circle):
    return [other for other in model.neighbours(game.rows, circle) if other not in game.moves]


def keys_with(number, numbers):
    return {key for key in numbers if numbers[key] == number}


# What the coach may say


class ReasonClaims(Claims):
    """The reasons for a move, said to its player. Each must be false of every worse move."""

    def __init__(self, game, move):
        self.game = game
        self.move = move
        self.after = game.play(move)
        self.seat = game.mover()
        self.number = len(game.moves) // 2 + 1
        self.harms = {circle: harm(game, self.seat, circle) for circle in game.empty()}

    def tells_apart(self, is_true_of):
        assert is_true_of(self.move)
        for worse in set(self.game.empty()) - best_moves(self.game):
            assert not is_true_of(worse)

    def touched(self, move):
        return empty_neighbours(self.game, move)

    @claim(
        r"After it, (.+) are sure to be good holes for you, "
        r"and they can fill only (\d+) of them\."
    )
    def sure_holes(self, names, their_moves):
        holes = {circle_named(name) for name in re.split(", | and ", names)}
        assert holes <= set(self.after.empty())
        assert int(their_moves) == len(self.after.empty()) // 2
        assert len(holes) > int(their_moves)
        for hole in holes:
            assert worst_case(self.after, self.seat, hole) < 0

    @claim(r"That leaves (\w+) as the black hole, and your sum round it is the lower\.")
    def winning_last_move(self, hole):
        assert self.after.empty() == [circle_named(hole)]
        assert self.after.margin(self.seat) > 0

    @claim(
        r"As the hole, (\w+) would be (the worst|bad) for you, your (\d+) to their (\d+), "
        r"and filling it takes that ending away\."
    )
    def bad_hole(self, name, kind, own, theirs):
        assert circle_named(name) == self.move
        assert int(own) == self.game.total(self.seat, self.move)
        assert int(theirs) == self.game.total(1 - self.seat, self.move)
        assert self.harms[self.move] > 0
        least_harm = max(self.harms.values()) if kind == "the worst" else 1
        self.tells_apart(lambda move: self.harms[move] >= least_harm)

    @claim(r"The neighbours of (\w+) are all filled, so your (\d+) can never count against you\.")
    def no_empty_neighbour(self, name, number):
        assert circle_named(name) == self.move
        assert int(number) == self.number
        self.tells_apart(lambda move: not self.touched(move))

    @claim(r"Even with your (\d+), they have more round every empty circle next to \w+\.")
    def neighbours_stay_good(self, number):
        def spoils_none(move):
            after = self.game.play(move)
            return all(harm(after, self.seat, circle) < 0 for circle in self.touched(move))

        assert int(number) == self.number
        self.tells_apart(spoils_none)

    @claim(r"The empty circles next to \w+ are bad for you already\.")
    def neighbours_are_bad(self):
        self.tells_apart(lambda move: all(self.harms[circle] > 0 for circle in self.touched(move)))

    @claim(r"In \w+, your (\d+) touches only (one|two) empty circles?\.")
    def few_empty_neighbours(self, number, word):
        count = {"one": 1, "two": 2}[word]
        assert int(number) == self.number
        assert len(self.touched(self.move)) == count
        self.tells_apart(lambda move: len(self.touched(move)) <= count)


class VerdictClaims(Claims):
    """What a move of `self.game` comes to."""

    @claim(
        r"Circle (\w+) (wins|draws|only draws|loses)"
        r"(?: by (\d+)|( against best play, as every circle does))?"
        r"(?:: the reply is (\w+)|: it leaves (\w+) as the black hole)?\."
    )
    def verdict(self, name, verb, loss, all_lose, reply, hole):
        move = circle_named(name)
        after = self.game.play(move)
        assert VERBS[verb] == value_of_move(self.game, move)
        assert bool(reply or hole) == (move not in best_moves(self.game))
        if loss:
            assert int(loss) == margin(after)
        if all_lose:
            assert value(self.game) < 0
        if reply:
            assert value_of_move(after, circle_named(reply)) == value(after)
        if hole:
            assert after.empty() == [circle_named(hole)]


class LineClaims(VerdictClaims):
    """A line of an explanation, which must be a whole game in which nobody slips."""

    def __init__(self, game, line):
        self.game = game
        self.move, *rest = line["moves"]
        assert self.move == line["move"]

        self.end = game.play(self.move)
        for move in rest:
            assert value_of_move(self.end, move) == value(self.end)
            self.end = self.end.play(move)
        assert self.end.over()

        reply = re.search(r"the reply is (\w+)", line["verdict"])
        if reply:
            assert circle_named(reply[1]) == rest[0]
        loss = re.search(r"loses by (\d+)", line["verdict"])
        if loss:
            assert int(loss[1]) == -self.end.margin(game.mover())

    @claim(r"So circle (\w+) (\w+): the hole is (\w+), and the sums are (\d+) against (\d+)\.")
    def ending(self, name, verb, hole_name, own, theirs):
        seat = self.game.mover()
        (hole,) = self.end.empty()
        assert circle_named(name) == self.move
        assert circle_named(hole_name) == hole
        assert int(own) == self.end.total(seat, hole)
        assert int(theirs) == self.end.total(1 - seat, hole)
        assert VERBS[verb] == np.sign(self.end.margin(seat))


class HintClaims(ReasonClaims, VerdictClaims):
    """A hint's question and outlook, beside its reason."""

    def __init__(self, game, hint):
        super().__init__(game, hint["move"])
        self.answers = set(hint["answers"])

    @claim(r"They can win with best play\. Which circle is your best try\?")
    def asks_for_a_try(self):
        assert value(self.game) < 0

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


class RemarkClaims(ReasonClaims):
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
        assert int(loss) == margin(self.after)
        assert int(least_loss) == margin(self.game.play(circle_named(better)))
        assert int(loss) > int(least_loss) > 0
