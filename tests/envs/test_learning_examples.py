"""The examples that train a stock policy, cut short."""

import ast
import json
import runpy
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_curriculum_moves_up_the_ladder(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["curriculum.py", "8192"])
    names = runpy.run_path(str(EXAMPLES / "curriculum.py"), run_name="__main__")
    assert names["envs"].cards is None and names["model"].num_timesteps == 8192
    assert "of new games" in capsys.readouterr().out


def test_the_notebook_runs_and_shows_a_picture_and_a_table(capsys):
    names, shown = {}, []
    for cell in json.loads((EXAMPLES / "quickstart.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            code = ast.parse("".join(cell["source"]))
            last = (
                code.body.pop().value
                if isinstance(code.body[-1], ast.Expr)
                else ast.parse("None").body[0].value
            )
            exec(compile(code, "cell", "exec"), names)
            shown.append(eval(compile(ast.Expression(last), "cell", "eval"), names))
            names |= {"STEPS": 1, "DEALS": "1-4"}
    assert shown[1]._repr_png_().startswith(b"\x89PNG") and "<table" in shown[-1]._repr_html_()
    assert "model wins" in capsys.readouterr().out
