"""All that the solitaire's coach may say, with a check of each sentence."""

from functools import cache

from claims import Claims, claim

import model
import positions
from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs import Board
from plain_odds import TIMES, best_by_odds, check_times, move_chances

MOST_CARDS_FOR_MODEL = 14  # beyond this its search is too slow, and the solver stands in

SUITS = {"♠": "S", "♥": "H", "♦": "D", "♣": "C"}
CARD = r"((?:10|[2-9AJQK])[♠♥♦♣])"  # each of these two patterns captures a card's label
MOVE = rf"{CARD} from fan \w"


# What the model knows. Its search is cached, so all tests share what it has solved.


@cache
def most_cards(game):
    if len(game.cards()) <= MOST_CARDS_FOR_MODEL:
        return positions.most_cards(game)
    board = Board(game.fans, game.hole)
    return solve_solitaire(board, wrap=game.wrap, max_played=True, memory_mb=1).max_played


def card(label):
    """The model's name for a card: "10♣" is "TC"."""
    rank = label[:-1].replace("10", "T")
    return rank + SUITS[label[-1]]


def fan_of(game, label):
    """The fan from which this card can be played. There must be one."""
    (fan,) = [fan for fan in game.playable() if game.fans[fan][-1] == card(label)]
    return fan


def after_card(game, label):
    return game.play(fan_of(game, label))


def can_win(game):
    return most_cards(game) == len(game.cards())


def best_moves(game):
    return {fan for fan in game.playable() if 1 + most_cards(game.play(fan)) == most_cards(game)}


def fans_with_face_down_cards(game, variant):
    if not variant.hidden:
        return set()
    return {fan for fan, cards in enumerate(game.fans) if len(cards) > 1}


def is_estimated(game, variant):
    """Whether cards are face down and no win is left, so that the odds cannot choose a move."""
    if not fans_with_face_down_cards(game, variant):
        return False
    return not any(move_chances(game).values())


def moves_seen_to_go_on(game, variant):
    """The moves after which the player can already see another."""
    moves = set()
    for fan in game.playable():
        next_moves = set(game.play(fan).playable())
        if fan in fans_with_face_down_cards(game, variant):
            next_moves.discard(fan)
        if next_moves:
            moves.add(fan)
    return moves


def sound_moves(game, variant):
    """The moves that the coach may advise.

    In an estimate, that is any but those that plainly end the game, unless all do.
    """
    face_down = fans_with_face_down_cards(game, variant)
    if not face_down:
        return best_moves(game)
    if not is_estimated(game, variant):
        return best_by_odds(game)
    playable = set(game.playable())
    may_go_on = moves_seen_to_go_on(game, variant) | (face_down & playable)
    return may_go_on or playable


# What the coach may say


class FlawClaims(Claims):
    """What is plainly wrong with a move of `self.game`."""

    @claim(rf"After {CARD}, no card fits\.")
    def ends_the_game(self, label):
        assert not after_card(self.game, label).playable()

    @claim(rf"After {CARD}, nothing is left for {CARD} to go on\.")
    def strands_a_card(self, label, stranded):
        assert card(stranded) in after_card(self.game, label).cards()
        for base in self.game.cards():
            assert not model.Solitaire((), base, self.game.wrap).fits(card(stranded))


class ReasonClaims(FlawClaims):
    """The reasons for a move, each of which must be false of every worse one, and its verdict."""

    def __init__(self, game, variant, move):
        self.game = game
        self.variant = variant
        self.move = move
        self.after = game.play(move)
        self.face_down = fans_with_face_down_cards(game, variant)
        self.going_on = moves_seen_to_go_on(game, variant)
        self.worse_moves = set(game.playable()) - sound_moves(game, variant)

    @claim(r"One card is left\. Does it fit\? Point to it\.|It is the last card\.")
    def last_card(self):
        assert len(self.game.cards()) == 1

    @claim(r"Only one card fits\. Which is it\?|It is the only card that fits\.")
    def only_move(self):
        assert len(self.game.playable()) == 1

    @claim(r"It uncovers a new card\.")
    def turns_up_a_card(self):
        assert self.move in self.face_down
        assert self.face_down.isdisjoint(self.worse_moves)

    @claim(rf"It uncovers {CARD}\.")
    def uncovers_a_card(self, label):
        assert not self.face_down
        assert self.after.fans[self.move][-1] == card(label)
        assert not any(len(self.game.fans[fan]) > 1 for fan in self.worse_moves)

    @claim(rf"It uncovers {CARD}, which is needed before {CARD}\.")
    def uncovers_what_is_needed(self, label, other_label):
        assert self.after.fans[self.move][-1] == card(label)
        other = fan_of(self.game, other_label)
        assert other in self.worse_moves
        assert card(other_label)[0] == self.after.hole[0]

    @claim(r"It starts the chain ([^.]+)\.")
    def starts_a_chain(self, chain):
        labels = chain.split(", ")
        game = self.game
        for label in labels:
            game = after_card(game, label)
        assert len(labels) + most_cards(game) == most_cards(self.game)
        assert self.going_on.isdisjoint(self.worse_moves)

    @claim(rf"{CARD} can follow it\.")
    def names_a_next_move(self, label):
        fan = fan_of(self.after, label)
        was_face_down = fan == self.move and fan in self.face_down
        assert not was_face_down
        assert self.going_on.isdisjoint(self.worse_moves)

    @claim(rf"{MOVE} (wins|loses)\.")
    def wins_or_loses(self, label, verb):
        assert can_win(self.game)
        assert can_win(after_card(self.game, label)) == (verb == "wins")

    @claim(rf"{MOVE} lets you play (\d+|fewer) cards?\.")
    def lets_you_play(self, label, count):
        most = 1 + most_cards(after_card(self.game, label))
        if count == "fewer":
            assert most < most_cards(self.game)
        else:
            assert most == int(count) == most_cards(self.game)


class EndingClaims(Claims):
    """A line of an explanation, which must play as many cards as its first move allows."""

    def __init__(self, game, line):
        assert line["moves"][0] == line["move"]
        assert len(line["moves"]) == 1 + most_cards(game.play(line["move"]))
        self.end = game
        for fan in line["moves"]:
            self.end = self.end.play(fan)

    @claim(r"Every card is in the hole\.")
    def is_won(self):
        assert self.end.won()

    @claim(r"No card fits, with (\d+) cards? left\. No other order gets further\.")
    def is_stuck(self, count):
        assert not self.end.playable()
        assert int(count) == len(self.end.cards()) > 0


def check_explanation(game, variant, explanation):
    """Check all that is said in an explanation with every card face up."""
    right = explanation["right"]
    tempting = explanation["tempting"]
    claims = ReasonClaims(game, variant, right["move"])
    assert right["move"] in best_moves(game)
    claims.check(explanation["reason"], right["verdict"])
    EndingClaims(game, right).check(right["ending"])

    if tempting is None:
        assert not claims.worse_moves
    else:
        assert tempting["move"] in claims.worse_moves
        claims.check(tempting["verdict"])
        EndingClaims(game, tempting).check(tempting["ending"])


class HintClaims(ReasonClaims):
    """A hint's question and outlook, beside its reason."""

    def __init__(self, game, variant, hint):
        super().__init__(game, variant, hint["move"])
        self.answers = set(hint["answers"])

    @claim(r"Which card could you play, and already see another to play after it\?")
    def asks_for_a_chain(self):
        assert self.answers == moves_seen_to_go_on(self.game, self.variant)

    @claim(r"Which move would leave you the most to choose from\?")
    def asks_an_open_question(self):
        assert self.face_down
        assert not self.answers

    @claim(r"Look ahead: which card keeps the game winnable\?")
    def asks_for_a_win(self):
        assert can_win(self.game)
        assert self.answers == best_moves(self.game)

    @claim(r"Look ahead: which card lets you play the most cards\?")
    def asks_for_most_cards(self):
        assert self.answers == best_moves(self.game)

    @claim(r"Look ahead: which card gives the best chance to win\?")
    def asks_for_the_best_chance(self):
        assert self.answers == best_by_odds(self.game)

    @claim(rf"Play {CARD}\.")
    def names_the_move(self, label):
        assert card(label) == self.after.hole

    @claim(r"Proved: this move keeps the game winnable\.")
    def keeps_the_win(self):
        assert can_win(self.after)

    @claim(
        r"Proved: (?:this cannot be won, and )?the most that you can still play is (\d+) cards?\."
    )
    def counts_cards(self, count):
        assert not can_win(self.game)
        assert int(count) == most_cards(self.game)

    @claim(rf"Proved: no card has a better chance\. With best play, {CARD} wins {TIMES}")
    def gives_its_odds(self, label, *times):
        assert card(label) == self.after.hole
        assert self.move in best_by_odds(self.game)
        check_times(move_chances(self.game)[self.move], *times)

    @claim(rf", and {CARD} wins {TIMES}\.")
    def gives_other_odds(self, label, *times):
        check_times(move_chances(self.game)[fan_of(self.game, label)], *times)

    @claim(rf"\.(?: {CARD} wins a little less often\.)?")
    def may_name_a_close_second(self, label):
        if label:
            chances = move_chances(self.game)
            assert 0.95 < chances[fan_of(self.game, label)] / chances[self.move] < 1

    @claim(r"This cannot be won, however the face-down cards lie\.")
    def has_no_chance(self):
        assert not any(move_chances(self.game).values())

    @claim(r"This is an estimate, from the cards that you can see\.")
    def estimates(self):
        assert self.face_down


class SummaryClaims(Claims):
    """The summary of a review. `games` are the start and the position after each move."""

    def __init__(self, games):
        self.games = games

    @claim(r"The game was won, so no move was a mistake\.")
    def was_won(self):
        assert self.games[-1].won()

    @claim(r"Proved: the position that this game began from could be won\.")
    def could_be_won(self):
        assert can_win(self.games[0])

    @claim(r"Proved: the position that this game began from could never be won\.")
    def could_never_be_won(self):
        assert not can_win(self.games[0])

    @claim(rf"The chance was lost with {MOVE}\.")
    def names_the_losing_move(self, label):
        ply = costly_plies(self.games)[0]
        assert card(label) == self.games[ply + 1].hole

    @claim(r"The best line plays (\d+) cards?, and this game played (\d+)\.")
    def counts_cards(self, best, played):
        totals = best_totals(self.games)
        assert int(best) == totals[0]
        assert int(played) == totals[-1]


class RemarkClaims(FlawClaims):
    """What a review says of the move that was made in `game`, at this ply."""

    def __init__(self, game, ply):
        self.game = game
        self.ply = ply

    @claim(rf"{MOVE} lost the game\. {MOVE} would have kept the win\.")
    def lost_the_game(self, played, better):
        assert can_win(after_card(self.game, better))
        assert not can_win(after_card(self.game, played))

    @claim(rf"{MOVE} cost (\d+) cards?\. {MOVE} would have let you play (\d+) in all\.")
    def cost_cards(self, played, cost, better, total):
        most_after_played = most_cards(after_card(self.game, played))
        most_after_better = most_cards(after_card(self.game, better))
        assert int(cost) == most_after_better - most_after_played
        assert int(total) == self.ply + 1 + most_after_better

    @claim(rf"{MOVE} was well chosen: {MOVE} would have lost\. \2 from fan \w was a trap\.")
    def avoided_a_trap(self, played, trap):
        assert can_win(after_card(self.game, played))
        assert not can_win(after_card(self.game, trap))

    @claim(rf"After {CARD}, at most (\d+) of the (\d+) cards left can be played\.")
    def counts_cards(self, label, count, left):
        after = after_card(self.game, label)
        assert int(count) == most_cards(after)
        assert int(left) == len(after.cards())


def best_totals(games):
    """From each position of a game, the most cards that it can come to."""
    return [ply + most_cards(game) for ply, game in enumerate(games)]


def costly_plies(games):
    totals = best_totals(games)
    return [ply for ply in range(len(games) - 1) if totals[ply + 1] < totals[ply]]
