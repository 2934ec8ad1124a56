import json
import shutil

import numpy as np
import pytest

import positions
from blackhole_rl.envs import Board
from blackhole_rl.envs.solitaire.deals import deal_states
from blackhole_rl.solvers.solitaire.census import census

ROWS = map(str.split, (positions.FIXTURES / "solitaire-verdicts.tsv").read_text().splitlines()[1:])
LOST = [int(deal) for deal, verdict in ROWS if verdict == "unwinnable" and int(deal) <= 200]


@pytest.mark.parametrize("first", [1, 31_980, 999_980, 2**32 - 20, 26464608654870335080])
def test_bulk_dealing_agrees_with_pysol_cards(first):
    numbers = range(first, first + 40)
    assert np.array_equal(deal_states(numbers), [Board.deal(number).state() for number in numbers])


def test_census_agrees_with_the_reference():
    result = census("1-200")
    assert result["deals"] == 200
    assert result["winnable"] == 200 - len(LOST)
    assert result["unwinnable_deals"] == LOST
    low, high = result["winnable_interval"]
    assert low < result["winnable_share"] < high


def test_no_whole_deal_can_be_won_without_wrap():
    assert census("1-50", wrap=False)["winnable"] == 0


def test_a_stopped_census_resumes_with_any_number_of_workers(tmp_path):
    def stop(done, total, note):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        census("1-2100", out=tmp_path, progress=stop)
    (finished,) = (tmp_path / "chunks").iterdir()
    written = finished.stat().st_mtime_ns
    assert census("1-2100", out=tmp_path, workers=2) == census("1-2100")
    assert finished.stat().st_mtime_ns == written
    with pytest.raises(ValueError, match="holds a job"):
        census("1-2100", out=tmp_path, wrap=False)


@pytest.mark.parametrize("sample", ["census-v1", "census-v2"])
def test_a_stored_census_is_still_read(tmp_path, monkeypatch, sample):
    shutil.copytree(positions.FIXTURES / "formats" / sample, tmp_path / "census")
    monkeypatch.setattr("blackhole_rl.solvers.solitaire.solver.Solver.solve", None)
    assert census("1-200", out=tmp_path / "census")["unwinnable_deals"] == LOST


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("damage", ["copied", "abc", None, [7.5], "cut"])
def test_a_chunk_that_is_not_its_own_is_refused_by_name(tmp_path, version, damage):
    census("1-1040", out=tmp_path)
    first, second = sorted(tmp_path.glob("chunks/*"))
    source = second if damage == "copied" else first
    document = json.loads(source.read_text())
    document["version"] = version
    if damage not in ("copied", "cut"):
        document["result"] = damage
    text = json.dumps(document)
    if damage == "cut":
        text = text[:30]
    first.write_text(text)
    with pytest.raises(ValueError, match=f"{first.name} is damaged.*delete it"):
        census("1-1040", out=tmp_path)


@pytest.mark.parametrize("option", [{"progress": None}, {"out": True}])
def test_an_argument_of_the_wrong_kind_is_named(option):
    with pytest.raises(ValueError, match="must be"):
        census("1", **option)
