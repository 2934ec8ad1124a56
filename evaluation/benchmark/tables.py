"""A benchmark's results as text: its verdict, its tables and their notes."""

from dataclasses import dataclass

from ...core.intervals import Interval
from ..stats.seeds import FEWEST_SEEDS, FEWEST_TO_TRIM
from .results import Bench, Comparison, MethodScore

_NOTHING = "-"


@dataclass(frozen=True)
class TextTable:
    """A table whose cells are ready to show, in a terminal, in Markdown or in HTML."""

    headings: list[str]
    rows: list[list[str]]


def title(result: Bench) -> str:
    task = f"Task {result['task']}, protocol {result['protocol']}"
    if "redeal" in result:
        task += ", redealt"  # the seed is a secret, and these tables get passed round
    if "sample" in result:
        sample = result["sample"]
        task += f", on a sample of {sample['starts']:,} of its {sample['of']:,} starts"
    return f"{task}. The score is {result['score']}."


def verdict(result: Bench) -> str | None:
    """Which method is best and how surely, or why none can be named. A lone method has none."""
    comparisons = _leader_against_the_rest(result)
    if not comparisons:
        return None

    leader = comparisons[0]["method"]
    undecided = [row for row in comparisons if row["winner"] is None]
    if not undecided:
        nearest = comparisons[0]
        lead = estimate(nearest["difference"], nearest["difference_interval"])
        return f"{leader} is the best method. It leads the next, {nearest['other']}, by {lead}."

    beaten = [row["other"] for row in comparisons if row["winner"] is not None]
    if beaten:
        return f"{leader} is better than {', '.join(beaten)}. {_doubt(result, undecided[0])}"
    return f"There is no winner. {_doubt(result, undecided[0])}"


def _doubt(result: Bench, comparison: Comparison) -> str:
    """Why a comparison has no winner."""
    leader = comparison["method"]
    rival = comparison["other"]
    low, high = comparison["difference_interval"]
    lead = estimate(comparison["difference"], [low, high])
    if low <= 0:
        return f"{leader} and {rival} differ by {lead}, so either may be the better."

    short = " and ".join(name for name in _short_of_seeds(result) if name in (leader, rival))
    return (
        f"As given, {leader} leads {rival} by {lead}, "
        f"but there are too few seeds of {short} to say that of the methods."
    )


def tables(result: Bench) -> list[TextTable]:
    """The methods and, if there are several, their comparisons. Brackets hold 95% intervals."""
    if result["comparisons"]:
        return [methods_table(result), comparisons_table(result)]
    return [methods_table(result)]


def notes(result: Bench) -> list[str]:
    """The sentences that go under the tables: each seed's score, and any warnings."""
    sentences = []
    for row in result["methods"]:
        if row["seeds"] > 1:  # a mean can hide a seed that failed
            scores = ", ".join(f"{score:.3f}" for score in row["seed_scores"])
            sentences.append(f"The seeds of {row['name']} score {scores}.")

    short_of_seeds = _short_of_seeds(result)
    if short_of_seeds:
        sentences.append(
            f"Too few seeds (under {FEWEST_SEEDS}) to tell what training again would give, "
            f"for: {', '.join(short_of_seeds)}."
        )
    for row in result["methods"]:
        if row["forfeits"]:
            sentences.append(_forfeits(row))
        for warning in row.get("warnings", []):
            sentences.append(f"{row['name']}: {warning}.")
    return sentences


def _forfeits(row: MethodScore) -> str:
    sentence = f"{row['name']} forfeited {row['forfeits']:,} times."
    if row.get("unreadable_answers") or row.get("illegal_moves"):
        sentence += (
            f" Of those, {row['unreadable_answers']:,} were by an unreadable answer, "
            f"and {row['illegal_moves']:,} by an illegal move."
        )
    return sentence


def estimate(value: float, interval: Interval, style: str = ".3f") -> str:
    """Such as "0.704 (0.690 to 0.718)". `style` is the format of each number."""
    low, high = interval
    return f"{value:{style}} ({low:{style}} to {high:{style}})"


def ranked(result: Bench) -> list[MethodScore]:
    """The methods, from the highest score down."""
    return sorted(result["methods"], key=lambda row: row["score"], reverse=True)


def methods_table(result: Bench) -> TextTable:
    """A row for each method, without the columns in which none has anything."""
    by_method = [_method_cells(row) for row in result["methods"]]
    headings = [name for name in by_method[0] if any(cells[name] for cells in by_method)]
    rows = [[cells[name] or _NOTHING for name in headings] for cells in by_method]
    return TextTable(headings, rows)


def comparisons_table(result: Bench) -> TextTable:
    """The method with the highest score, against each other. bench.json has every pair."""
    short_of_seeds = _short_of_seeds(result)
    rows = []
    for row in _leader_against_the_rest(result):
        names = [row["method"], row["other"]]
        difference = estimate(row["difference"], row["difference_interval"], "+.3f")
        if any(name in short_of_seeds for name in names):
            chance = "too few seeds"
        elif all(name in result["baselines"] for name in names):
            chance = _NOTHING  # neither is trained, so the difference says all
        else:
            chance = estimate(row["probability_of_improvement"], row["probability_interval"], ".2f")
        rows.append([*names, difference, chance])
    return TextTable(["method", "against", "difference", "probability of improvement"], rows)


def _method_cells(row: MethodScore) -> dict[str, str | None]:
    steps = row["training_steps"]
    seconds = row["training_seconds"]
    is_trimmed = row["seeds"] >= FEWEST_TO_TRIM
    return {
        "method": row["name"],
        "seeds": str(row["seeds"]),
        "mean": estimate(row["score"], row["interval"]),
        "IQM": estimate(row["iqm"], row["iqm_interval"]) if is_trimmed else None,
        "plays by": row.get("plays_by"),
        "steps": None if steps is None else f"{steps:,.0f}",
        "training": None if seconds is None else f"{seconds:,.0f} s",
        "ms a move": f"{1000 * row['seconds_per_move']:.2g}",
    }


def _short_of_seeds(result: Bench) -> list[str]:
    few = [row["name"] for row in result["methods"] if not row["enough_seeds"]]
    return [name for name in few if name not in result["baselines"]]


def _leader_against_the_rest(result: Bench) -> list[Comparison]:
    """The comparisons of the method with the highest score, from its side, the nearest first."""
    leader = ranked(result)[0]["name"]
    own = [row for row in result["comparisons"] if row["method"] == leader]
    own += [_mirrored(row) for row in result["comparisons"] if row["other"] == leader]
    return sorted(own, key=lambda row: row["difference"])


def _mirrored(row: Comparison) -> Comparison:
    low, high = row["difference_interval"]
    least, most = row["probability_interval"]
    return {
        **row,
        "method": row["other"],
        "other": row["method"],
        "difference": -row["difference"],
        "difference_interval": [-high, -low],
        "probability_of_improvement": 1 - row["probability_of_improvement"],
        "probability_interval": [1 - most, 1 - least],
    }
