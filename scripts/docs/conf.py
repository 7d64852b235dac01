"""Sphinx's settings. build.py gathers the pages and runs it."""

import re
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

project = "yoke"
[release] = re.findall(r"yoke VERSION ([0-9.]+)", (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))
extensions = ["myst_parser", "autoapi.extension"]
exclude_patterns = ["extra"]

myst_heading_anchors = 6  # with the names that GitHub gives them
myst_enable_extensions = ["attrs_block", "attrs_inline"]
smartquotes = False  # they would turn the -- of an option into a dash
highlight_language = "text"
# Pygments does not know every construct of the examples, and shows those without colour.
suppress_warnings = ["misc.highlighting_failure"]

# AutoAPI parses the package without importing it, so the compiled module need not exist.
autoapi_dirs = [str(ROOT / "bindings/python/yoke")]
autoapi_root = "api/python"
autoapi_add_toctree_entry = False
autoapi_options = ["members", "undoc-members", "imported-members", "show-inheritance", "show-module-summary"]
default_role = "code"  # docstrings put code between single backticks
python_maximum_signature_line_length = 90
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"yoke {release}"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_copy_source = False
html_show_copyright = False


def adapt_page(app: Any, name: str, text: list[str]) -> None:
    if name.startswith(autoapi_root):
        text[0] = text[0].replace("yoke\n====", "Python API\n==========", 1)
        text[0] = re.sub(r"(`\w+`)s\b", r"\1\\ s", text[0])  # reStructuredText needs this for a plural
    else:
        # These two languages only tell tests/installed/test_docs.py what a block holds.
        text[0] = re.sub(r"```(matrix|usage)\n", "```text\n", text[0])


def setup(app: Any) -> None:
    app.connect("source-read", adapt_page)
