"""A game with its rule options: what an agent, a checkpoint or an evaluation is for."""

from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar

from ..core.checks import brief, flag, one_of
from .pencil import observation as pencil_observation
from .pencil import rules as pencil_rules
from .solitaire import observation as solitaire_observation
from .solitaire import rules as solitaire_rules


@dataclass(frozen=True)
class Pencil:
    rows: int = 6

    game: ClassVar[str] = "pencil"
    env_id: ClassVar[str] = "BlackHole/Pencil-v0"

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", one_of("rows", self.rows, pencil_rules.ROWS))

    def __str__(self) -> str:
        return f"the pencil game with {self.rows} rows"

    @property
    def actions(self) -> int:
        return pencil_rules.circle_count(self.rows)

    @property
    def observation_size(self) -> int:
        return pencil_observation.size(self.actions)


@dataclass(frozen=True)
class Solitaire:
    hidden: bool = False
    wrap: bool = True

    game: ClassVar[str] = "solitaire"
    env_id: ClassVar[str] = "BlackHole/Solitaire-v0"
    actions: ClassVar[int] = solitaire_rules.ACTIONS
    observation_size: ClassVar[int] = solitaire_observation.SIZE

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", flag("hidden", self.hidden))
        object.__setattr__(self, "wrap", flag("wrap", self.wrap))

    def __str__(self) -> str:
        return f"the {'hidden' if self.hidden else 'open'} solitaire{'' if self.wrap else ' without wrap'}"


Variant = Pencil | Solitaire
GAMES: dict[str, type[Variant]] = {"pencil": Pencil, "solitaire": Solitaire}


def make_variant(game: str, **rules: Any) -> Variant:
    kind = GAMES[one_of("game", game, GAMES)]
    known = [field.name for field in fields(kind)]
    for name in rules:
        if name not in known:
            raise ValueError(f"{game} has no option {brief(name)}; it has {', '.join(known)}")
    return kind(**rules)


def describe(variant: Variant) -> dict[str, Any]:
    """The variant as stored in our files; `read_variant` reads it back."""
    return {"game": variant.game, "rules": asdict(variant)}


def read_variant(document: dict[str, Any]) -> Variant:
    if not isinstance(document.get("rules"), dict) or "game" in document["rules"]:
        raise ValueError("its rules are missing or damaged")
    return make_variant(document.get("game", ""), **document["rules"])
