"""The solitaire coach against the plain model: no advice worsens the result, and none is false."""

import random
from functools import cache
from types import SimpleNamespace

import pytest
from claims import Claims, claim

import model
import positions
from blackhole_rl.envs import Board, make_game
from blackhole_rl.envs.record import Record
from blackhole_rl.play.coach import solitaire_analysis
from blackhole_rl.play.coach.solitaire import SolitaireCoach
from plain_odds import TIMES, best_by_odds, check_times, move_chances
from positions import most_cards

COACH = SolitaireCoach()
POSITIONS = 200  # of each variant

OPEN = make_game("solitaire")
OPEN_WITHOUT_WRAP = make_game("solitaire", wrap=False)
HIDDEN = make_game("solitaire", hidden=True)
HIDDEN_WITHOUT_WRAP = make_game("solitaire", hidden=True, wrap=False)
VARIANTS = [OPEN, OPEN_WITHOUT_WRAP, HIDDEN, HIDDEN_WITHOUT_WRAP]

SUITS = {"♠": "S", "♥": "H", "♦": "D", "♣": "C"}
CARD = r"((?:10|[2-9AJQK])[♠♥♦♣])"  # each of these two patterns captures a card's label
MOVE = rf"{CARD} from fan \w"


def record_of(game, variant, moves=()):
    return Record(variant, tuple(moves), Board(game.fans, game.hole))


def played_to_the_end(record):
    """The game after always playing the first card that fits."""
    while not record.is_over:
        record = record.play(record.position.playable(record.game.wrap)[0])
    return record


# What the model knows. Its search is cached, so all these tests share what it has solved.


@cache
def small_games(wrap):
    """Positions of 1 to 12 cards, each with a move to make."""
    games = [positions.solitaire(seed, 1 + seed % 12, wrap) for seed in range(2 * POSITIONS)]
    with_a_move = [game for game in games if game.playable()]
    assert len(with_a_move) >= POSITIONS
    return with_a_move[:POSITIONS]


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


class HintClaims(Claims):
    """A hint's question, reason and outlook."""

    def __init__(self, game, variant, hint):
        self.game = game
        self.variant = variant
        self.move = hint["move"]
        self.answers = set(hint["answers"])
        self.after = game.play(self.move)
        self.face_down = fans_with_face_down_cards(game, variant)

    @claim(r"One card is left\. Does it fit\? Point to it\.|It is the last card\.")
    def last_card(self):
        assert len(self.game.cards()) == 1

    @claim(r"Only one card fits\. Which is it\?|It is the only card that fits\.")
    def only_move(self):
        assert len(self.game.playable()) == 1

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

    @claim(r"It uncovers a new card\.")
    def turns_up_a_card(self):
        assert self.move in self.face_down

    @claim(rf"It uncovers {CARD}\.")
    def uncovers_a_card(self, label):
        assert not self.face_down
        assert self.after.fans[self.move][-1] == card(label)

    @claim(r"It starts the chain ([^.]+)\.")
    def starts_a_chain(self, chain):
        labels = chain.split(", ")
        game = self.game
        for label in labels:
            game = after_card(game, label)
        assert len(labels) + most_cards(game) == most_cards(self.game)

    @claim(rf"{CARD} can follow it\.")
    def names_a_next_move(self, label):
        fan = fan_of(self.after, label)
        was_face_down = fan == self.move and fan in self.face_down
        assert not was_face_down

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


class RemarkClaims(Claims):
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

    @claim(rf"After {CARD}, no card fits\.")
    def ends_the_game(self, label):
        assert not after_card(self.game, label).playable()

    @claim(rf"After {CARD}, nothing is left for {CARD} to go on\.")
    def strands_a_card(self, label, stranded):
        assert card(stranded) in after_card(self.game, label).cards()
        for base in self.game.cards():
            assert not model.Solitaire((), base, self.game.wrap).fits(card(stranded))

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


# Tests


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_hints(variant):
    for game in small_games(variant.wrap):
        hint = COACH.hint(record_of(game, variant))
        assert hint["proved"] == (not is_estimated(game, variant))
        assert {hint["move"], *hint["answers"]} <= sound_moves(game, variant)
        HintClaims(game, variant, hint).check(hint["question"], hint["reason"], hint["outlook"])


@pytest.mark.parametrize("variant", [OPEN, OPEN_WITHOUT_WRAP], ids=str)
def test_reviews_of_random_play(variant):
    for seed, start in enumerate(small_games(variant.wrap)):
        rng = random.Random(seed)
        games = [start]
        moves = []
        while games[-1].playable():
            moves.append(rng.choice(games[-1].playable()))
            games.append(games[-1].play(moves[-1]))

        review = COACH.review(record_of(start, variant, moves))
        check_review(review, games, variant)


def check_review(review, games, variant):
    steps = review["steps"]
    assert [step["result"] == "win" for step in steps] == [can_win(game) for game in games]
    if not can_win(games[0]):
        assert [step["cards"] for step in steps] == best_totals(games)

    blamed = [mistake["ply"] for mistake in review["mistakes"]]
    if can_win(games[0]):
        assert blamed == costly_plies(games)[:1]
    elif variant.wrap:
        assert blamed == []
    else:
        assert blamed == costly_plies(games)

    SummaryClaims(games).check(review["summary"])
    for remark in review["mistakes"] + review["remarks"]:
        ply = remark["ply"]
        RemarkClaims(games[ply], ply).check(remark["text"], remark["why"])


def test_without_wrap_a_review_counts_cards():
    review = COACH.review(played_to_the_end(Record(OPEN_WITHOUT_WRAP, start=8)))
    assert "plays 48 cards" in review["summary"]
    assert "never be won" not in review["summary"]
    assert review["mistakes"][0]["before"] == "48 cards"
    assert review["mistakes"][0]["text"].startswith("Move ")


def test_a_lost_position_is_not_called_a_lost_deal():
    lost = played_to_the_end(Record(OPEN, start=2)).positions()[-2]
    text = COACH.winnable(Record(OPEN, start=lost))["text"]
    assert "position" in text
    assert "deal" not in text


@pytest.mark.parametrize("ask", [COACH.winnable, COACH.review], ids=["winnable", "review"])
def test_one_time_limit_covers_all_the_solving_for_a_question(monkeypatch, ask):
    seconds_a_proof = 4
    clock = SimpleNamespace(seconds=0.0)

    def slow_solve(self, state, max_played, time_limit):
        clock.seconds += min(time_limit, seconds_a_proof)
        verdict = "unwinnable" if time_limit >= seconds_a_proof else "unknown"
        return SimpleNamespace(verdict=verdict, max_played=None)

    fake_time = SimpleNamespace(monotonic=lambda: clock.seconds)
    monkeypatch.setattr(solitaire_analysis, "time", fake_time)
    monkeypatch.setattr(solitaire_analysis.Solver, "solve", slow_solve)

    said = str(ask(played_to_the_end(Record(OPEN, start=2))))
    assert "cannot be won" in said
    assert "never" not in said
    assert clock.seconds == 10
