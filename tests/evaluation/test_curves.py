import io
import json
from pathlib import Path

import pytest
from PIL import Image

from blackhole_rl.evaluation import plot_curves

SAMPLE = Path(__file__).parents[1] / "fixtures/formats/run-v1"


def make_run(folder, scores, **changes):
    folder.mkdir(parents=True)
    run = json.loads((SAMPLE / "run.json").read_text()) | changes
    (folder / "run.json").write_text(json.dumps(run))
    rows = [f"{100 * count},{score}" for count, score in enumerate(scores, 1)]
    (folder / "progress.csv").write_text("\n".join(["steps,evaluation/score", *rows]))
    return folder


def labels(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def test_seeds_share_a_line_and_a_band_over_the_steps_that_all_reached(tmp_path):
    first = make_run(tmp_path / "seed-1", [1, 2, 9], seed=1)
    make_run(tmp_path / "seed-2", [3, 6], seed=2)
    (axes,) = plot_curves([tmp_path, first]).axes
    assert labels(axes) == ["ppo: mean and range of 2 runs"]
    assert axes.lines[0].get_xydata().tolist() == [[100, 2], [200, 4]]
    corners = set(map(tuple, axes.collections[0].get_paths()[0].vertices.tolist()))
    assert corners == {(100, 1), (100, 3), (200, 2), (200, 6)}


def test_settings_part_lines_and_rules_part_panels(tmp_path):
    runs = [
        make_run(tmp_path / str(width), [1], settings={"width": width, "layers": 2})
        for width in (8, 16)
    ]
    runs.append(make_run(tmp_path / "small", [1], rules={"rows": 5}, algo="_$\\broken$\udcff"))
    usual, small = plot_curves(runs, tmp_path / "curves.svg").axes
    assert labels(usual) == ["ppo width=8", "ppo width=16"]
    assert not usual.collections
    assert "5 rows" in small.get_title()
    assert labels(small) == ["_$\\broken$\\udcff"]


def test_the_command_draws_a_version_1_run(blackhole):
    assert blackhole(f"plot '{SAMPLE}' --metric entropy").status == 0
    with Image.open("curves.png") as picture:
        assert picture.format == "PNG"
    line = plot_curves(SAMPLE, metric="mean_margin").axes[0].lines[0]
    assert line.get_xydata().tolist() == [[32, -24], [64, -24]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nowhere", "not a run folder"),
        ("run --metric luck", "its metrics are evaluation/score"),
        ("run --out curves.txt", "'.png'"),
        ("damaged", "is damaged"),
    ],
)
def test_bad_input_names_its_cause(blackhole, tmp_path, arguments, cause):
    make_run(tmp_path / "run", [1])
    make_run(tmp_path / "damaged", ["high"])
    result = blackhole(f"plot {arguments}")
    assert result.status == 2
    assert cause in result.err
    assert not list(tmp_path.glob("curves.*"))


def test_a_notebook_gets_a_picture():
    with Image.open(io.BytesIO(plot_curves(SAMPLE)._repr_png_())) as picture:
        assert picture.format == "PNG"
        assert picture.getcolors(1) is None
