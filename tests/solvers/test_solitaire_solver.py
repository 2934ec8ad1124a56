import multiprocessing
import signal
import time
from functools import cache

import gymnasium
import numpy as np
import pytest

import model
import positions
from blackhole_rl.agents import load, solve_solitaire
from blackhole_rl.agents.solitaire import perfect
from blackhole_rl.envs.solitaire.board import Board
from blackhole_rl.envs.solitaire.boardfile.reader import format_board
from blackhole_rl.evaluation import evaluate_solitaire
from blackhole_rl.solvers.solitaire import depth_first, layout
from blackhole_rl.solvers.solitaire.solver import Solver

# From Shlomi Fish's solver.
ROWS = map(str.split, (positions.FIXTURES / "solitaire-verdicts.tsv").read_text().splitlines()[1:])
VERDICTS = {int(deal): verdict for deal, verdict in ROWS}
HARD_DEAL = 2_000_770  # lost, and thousands of nodes from either end


def state_of(game):
    return Board(game.fans, game.hole).state()


def replay(game, moves):
    for fan in moves:
        game = game.play(fan)
    return game


@cache
def small_games(wrap):
    return [positions.solitaire(seed, seed % 21, wrap) for seed in range(600)]


def late_games():
    """Real deals, played most of the way along a winning line, and then each move from there."""
    for deal in range(3_000_000, 3_000_100):
        board = Board.deal(deal)
        line = solve_solitaire(deal).moves
        if line:
            game = replay(model.Solitaire(board.fans), line[:29])
            yield from map(game.play, game.playable())


@pytest.mark.parametrize("memory_mb", [0.001, 16])
@pytest.mark.parametrize("wrap", [True, False])
def test_small_positions_agree_with_exhaustive_search(wrap, memory_mb):
    solver = Solver(wrap, memory_mb)
    verdicts = set()
    for game in small_games(wrap):
        solution = solver.solve(state_of(game), max_played=True)
        most = positions.most_cards(game)
        assert solution.max_played == len(solution.moves) == most
        assert replay(game, solution.moves).won() == (solution.verdict == "winnable")
        verdicts.add(solution.verdict)
    assert verdicts == {"winnable", "unwinnable"}


@pytest.mark.parametrize("backwards", [False, True])
def test_each_direction_alone_agrees_with_exhaustive_search(backwards):
    """Small positions are settled before the race begins, so this drives the search itself."""
    work = layout.new_workspace()
    for game in [*small_games(True), *small_games(False), *late_games()]:
        cards = len(game.cards())
        table = np.zeros(256, np.int64)
        layout.lay_out(state_of(game), game.wrap, backwards, layout.KEY_SPAN, work)
        depth_first.begin(work, cards, True)
        assert depth_first.advance(work, table, 10**9)
        assert (work.status["longest"][0] == cards) == (positions.most_cards(game) == cards)
        if positions.most_cards(game) == cards:
            assert replay(game, work.line[:cards][:: -1 if backwards else 1]).won()


def test_deals_have_the_reference_verdicts_and_their_lines_win_in_the_env():
    env = gymnasium.make("BlackHole/Solitaire-v0")
    for deal, verdict in {**VERDICTS, 26464608654870335080: "winnable"}.items():
        solution = solve_solitaire(deal)
        assert solution.verdict == verdict
        env.reset(options={"deal": deal})
        infos = [env.step(fan)[-1] for fan in solution.moves]
        assert infos[-1]["is_success"] if verdict == "winnable" else not infos


def test_a_full_table_changes_no_verdict():
    solver = Solver(memory_mb=0.001)
    for deal in range(1, 41):
        assert solver.solve(Board.deal(deal).state()).verdict == VERDICTS[deal]


def test_answers_do_not_depend_on_earlier_ones_even_when_the_keys_run_out():
    solver = Solver(memory_mb=1)
    states = [Board.deal(deal).state() for deal in range(1, 30)]
    first = [solver.solve(state) for state in states]
    solver._first_key = 2**63 - 9 * layout.KEY_SPAN
    assert [solver.solve(state) for state in states] == first


@pytest.mark.parametrize(("deal", "most"), [(1, 3), (25, 2), (27, 0), (2, 51)])
def test_most_cards(deal, most):
    assert solve_solitaire(format_board(Board.deal(deal)), max_played=True).max_played == most


def test_out_of_time_is_never_a_guess():
    solution = solve_solitaire(HARD_DEAL, time_limit=0)
    assert solution.verdict == "unknown"
    assert solution.moves == ()
    assert solution.max_played is None
    # Counting alone loses every whole deal without wrap, but the longest line takes a search.
    solution = solve_solitaire(2_000_010, wrap=False, max_played=True, time_limit=0)
    assert solution.verdict == "unwinnable"
    assert solution.max_played is None
    game = model.Solitaire(Board.deal(2_000_010).fans, wrap=False)
    assert len(replay(game, solution.moves).cards()) < 51


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a Unix timer")
def test_a_signal_interrupts_a_long_search():
    solver = Solver(wrap=False, memory_mb=0.001)
    state = Board.deal(2_000_010).state()
    solver.solve(state)
    handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    start = time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
            solver.solve(state, max_played=True, time_limit=20)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
    assert time.monotonic() - start < 20


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_solving_works_after_a_fork():
    solution = solve_solitaire(2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(solve_solitaire, (2,)).get(60) == solution


@pytest.mark.parametrize(
    ("board", "options", "cause"),
    [
        (0, {}, "deal number"),
        (Board.deal(2).face_down(), {}, "face down"),
        (2, {"time_limit": -1}, "time_limit"),
        (2, {"memory_mb": 0}, "memory_mb"),
        (2, {"wrap": "no"}, "wrap"),
    ],
)
def test_bad_input_names_its_cause(board, options, cause):
    with pytest.raises(ValueError, match=cause):
        solve_solitaire(board, **options)


def test_a_damaged_state_is_refused():
    solver = Solver()
    for place in range(len(Board.deal(2).state())):
        for value in (-2, 13):
            state = Board.deal(2).state()
            state[place] = value
            with pytest.raises(ValueError, match="needs a state"):
                solver.solve(state)


@pytest.mark.parametrize("remembered", [3, 1000])
def test_perfect_wins_every_winnable_deal(monkeypatch, remembered):
    monkeypatch.setattr(perfect, "_GAMES_REMEMBERED", remembered)
    agent = load("solitaire", "perfect")
    result = evaluate_solitaire(agent, "1-40", beside=())
    assert result["wins"] == sum(VERDICTS[deal] == "winnable" for deal in range(1, 41))
    assert result["illegal_moves"] == 0
    assert len(agent._plans) <= remembered


def test_perfect_plays_on_in_a_lost_position():
    agent = load("solitaire", "perfect", wrap=False)
    for game in small_games(False)[:100]:
        fewest_left = len(game.cards()) - positions.most_cards(game)
        while True:
            action = agent.act(*Board(game.fans, game.hole).observe(wrap=False))
            if action == model.NO_MOVE:
                break
            game = game.play(action)
        assert len(game.cards()) == fewest_left


def test_perfect_refuses_the_hidden_variant():
    with pytest.raises(ValueError, match="needs every card"):
        load("solitaire", "perfect", hidden=True)
