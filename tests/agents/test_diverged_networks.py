from functools import partial

import pytest
import torch

from blackhole_rl.agents.learned import PolicyAgent
from blackhole_rl.agents.pencil import learned as pencil
from blackhole_rl.agents.solitaire import learned as solitaire
from blackhole_rl.envs import Board, Position
from blackhole_rl.envs.pencil.game import Pencil
from blackhole_rl.envs.solitaire.game import Solitaire
from blackhole_rl.networks.user_module import MLP, wrap

AGENTS = {
    "pencil ppo": (Pencil(), "policy", PolicyAgent),
    "pencil net": (Pencil(), "value", pencil.NetAgent),
    "pencil search": (Pencil(), "value", partial(pencil.SearchAgent, evaluations=700)),
    "pencil search, small": (Pencil(), "value", partial(pencil.SearchAgent, evaluations=20)),
    "solitaire ppo": (Solitaire(), "policy", PolicyAgent),
    "solitaire net": (Solitaire(), "value", solitaire.NetAgent),
    "solitaire search": (Solitaire(), "value", solitaire.BeamAgent),
    "hidden net": (Solitaire(hidden=True), "value", solitaire.NetAgent),
    "hidden search": (Solitaire(hidden=True), "value", solitaire.ExpectimaxAgent),
}


@pytest.mark.parametrize(("game", "acts_by", "make"), AGENTS.values(), ids=AGENTS)
def test_a_network_that_gives_nan_is_named_as_the_cause(game, acts_by, make):
    module = MLP(game.observation_size, game.actions, 4, 1)
    if game == Pencil():
        seen, mask = Position("a b c").observe()
    else:
        seen, mask = Board.deal(2).observe(game.hidden)
    sound = make(wrap(game, acts_by, module))
    assert mask[sound.act(seen, mask)]

    torch.nn.init.constant_(module.body[0].bias, torch.nan)
    with pytest.raises(ValueError, match="diverged"):
        make(wrap(game, acts_by, module)).act(seen, mask)
