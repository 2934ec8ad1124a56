import csv
import json
import shutil
import tracemalloc
from html.parser import HTMLParser
from pathlib import Path

import pytest

from blackhole_rl.envs.record import Record
from blackhole_rl.evaluation import tournament
from blackhole_rl.evaluation.report.files import read_game, write_results
from blackhole_rl.evaluation.report.page import report_page

SAMPLE = Path(__file__).parents[1] / "fixtures/formats/tournament-v1"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.addresses = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("pencil", {"opening": 12, "positions": 2}),
        ("pencil", {"rows": 2}),
        ("pencil", {"rows": 9, "analysis": False}),
        ("solitaire", {"hidden": True}),
        ("solitaire", {"wrap": False}),
        ("solitaire", {"analysis": False}),
    ],
)
def test_the_files_agree_with_each_other(tmp_path, game, options):
    tournament(game, ["random", "greedy"], games=2, out=tmp_path, **options)
    results = json.loads((tmp_path / "results.json").read_text())
    page = Page((tmp_path / "report.html").read_text("utf-8"))
    measure = "rating" if game == "pencil" else "mean_cards"
    style = "{:.0f}" if game == "pencil" else "{:.1f}"
    for row, stored in zip(rows_of(tmp_path / "standings.csv"), results["standings"], strict=True):
        low, high = stored[f"{measure}_interval"]
        assert row["agent"] == stored["agent"]
        assert int(row["wins"]) == stored["wins"]
        assert float(row[f"{measure}_low"]) == low
        assert float(row[f"{measure}_high"]) == high
        assert f"{style.format(low)} to {style.format(high)}" in page.text
    for row, stored in zip(rows_of(tmp_path / "games.csv"), results["games"], strict=True):
        assert list(map(int, row["moves"].split())) == stored["moves"]
        assert read_game(tmp_path, int(row["number"])) == stored
        if game == "pencil":
            winner = Record.from_json(stored).positions()[-1].winner
            assert row["result"] == {0: "first", 1: "second", None: "draw"}[winner]
    assert ("img" in page.tags) == bool(results["mistakes"])
    for address in page.addresses:
        assert address.startswith(("data:", "http://127.0.0.1:8000/#game="))
    assert ("analysis was off" in page.text) == ("analysis" in options)


@pytest.mark.parametrize("game", ["pencil", "solitaire"])
def test_names_and_errors_stay_text(tmp_path, game):
    def crash(observation, mask):
        raise RuntimeError("<script>alert(1)</script>\n\udcfe")

    crash.__name__ = '=1+1 "<blink>$\\x$ {{ 7 }} \udcff'
    shown = crash.__name__.replace("\udcff", "\\udcff")
    tournament(game, [crash, "random"], games=2, analysis=False, out=tmp_path)
    page = Page((tmp_path / "report.html").read_text("utf-8"))
    assert not {"script", "blink"} & set(page.tags)
    assert shown in page.text
    assert "<script>alert(1)</script>" in page.text
    assert "img" in page.tags
    assert "'" + shown in [row["agent"] for row in rows_of(tmp_path / "standings.csv")]
    assert "'" + shown in rows_of(tmp_path / "games.csv")[0].values()
    assert read_game(tmp_path)["agents"][0] == crash.__name__


def test_memory_stays_flat_in_writing_and_finding_games(tmp_path, monkeypatch):
    monkeypatch.setattr("blackhole_rl.evaluation.report.files.report_page", lambda summary: "")
    game = read_game(SAMPLE)
    peaks = []
    for count in (300, 3000):
        tracemalloc.start()
        write_results(
            tmp_path,
            (game | {"number": n + 1} for n in range(count)),
            lambda *_: {},
            lambda: {"standings": []},
        )
        assert read_game(tmp_path, count)["number"] == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize("style", [{}, {"indent": 2}, {"indent": 0, "sort_keys": True}])
def test_a_reformatted_file_opens(tmp_path, style):
    results = json.loads((SAMPLE / "results.json").read_text())
    (tmp_path / "results.json").write_text(json.dumps(results, **style))
    assert read_game(tmp_path, 3) == results["games"][2]
    for folder in (tmp_path, SAMPLE):
        with pytest.raises(ValueError, match="no game 5: it holds 4"):
            read_game(folder, 5)


def test_a_newer_or_cut_file_is_refused(tmp_path):
    text = (SAMPLE / "results.json").read_text()
    for damaged, cause in (
        (text.replace('"version": 1', '"version": 3', 1), "upgrade"),
        (text[:200], "damaged"),
    ):
        (tmp_path / "results.json").write_text(damaged)
        with pytest.raises(ValueError, match=cause):
            read_game(tmp_path)


def test_the_version_1_folder_opens_and_resumes(tmp_path):
    stored = json.loads((SAMPLE / "results.json").read_text())
    assert "Accuracy by stage" in Page(report_page(stored)).text
    folder = shutil.copytree(SAMPLE, tmp_path / "copy")
    result = tournament(
        "pencil", ["random", "greedy"], games=4, opening=10, positions=20, out=folder
    )
    # The times could not repeat if the games had been played again.
    for row, stored_row in zip(result["standings"], stored["standings"], strict=True):
        assert row["seconds_per_move"] == stored_row["seconds_per_move"]
