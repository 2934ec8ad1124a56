"""Sphinx's settings. `make docs` builds the site, and fails on a broken link."""

import re

import blackhole_rl

project = "blackhole-rl"
release = blackhole_rl.__version__
html_title = f"{project} {release}"
html_theme = "furo"  # which loads nothing from other hosts
html_show_copyright = False

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 4  # so that links to headings are those that GitHub makes

default_role = "literal"  # docstrings quote code as Markdown does
napoleon_use_ivar = True
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_inherit_docstrings = False  # other libraries' are written for their own sites
add_module_names = False
maximum_signature_line_length = 80


def list_the_returns(app, what, name, thing, options, lines):
    """Make a list of a "Returns:" section that names its parts, as "Args:" does.

    Napoleon would run them together, and take the first name for a type.
    """
    if "Returns:" not in lines:
        return
    for index in range(lines.index("Returns:") + 1, len(lines)):
        line = lines[index]
        if line and not line.startswith(" "):  # the next section
            return
        line = re.sub(r"^ {8}", " " * 6, line)
        lines[index] = re.sub(r"^ {4}(\w+): ", r"    - `\1` — ", line)


def setup(app):
    app.connect("autodoc-process-docstring", list_the_returns, priority=400)  # before Napoleon
