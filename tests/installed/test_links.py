"""The links of the installed pages, in a prefix and in the wheel."""

import re
from collections import Counter
from urllib.parse import unquote

import pytest


def without_blocks(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """Returns the anchors that GitHub gives the page's headings. It numbers those that repeat."""
    headings = re.findall(r"^#+ +(.*?) *$", without_blocks(page), flags=re.MULTILINE)
    texts = (re.sub(r"\]\([^)]*\)", "", heading).lower() for heading in headings)
    counts = Counter(re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in texts)
    return {f"{name}-{i}" if i else name for name, count in counts.items() for i in range(count)}


def dead_links(folder):
    dead = []
    for page in sorted(folder.rglob("*.md")):
        prose = re.sub(r"`[^`\n]*`", "", without_blocks(page))
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", prose):
            path, _, anchor = unquote(link).partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
                dead.append(f"{page.relative_to(folder)}: {link}")
    return dead


@pytest.fixture(params=["prefix", "package"])
def documents(request):
    return request.getfixturevalue(request.param) / "share/doc/yoke"


def test_every_link_leads_to_a_file_and_a_heading(documents):
    assert dead_links(documents) == []


def test_all_pages_and_plots_are_installed(documents, source):
    patterns = "*.md", "CITATION.cff", "LICENSE", "docs/*.md", "docs/plots/*"
    names = [path.relative_to(source) for pattern in patterns for path in source.glob(pattern)]
    assert [name for name in names if not (documents / name).exists()] == []


def test_dead_links_are_found(tmp_path):
    (tmp_path / "a.md").write_text("# The `a_b` page, again\n## Use\n## Use\n```sh\n# comment\n[](code)\n```\n")
    (tmp_path / "b.md").write_text(
        "[good](a.md#the-a_b-page-again) [good](a.md#use-1) [good](https://example.org) `[](code)`\n"
        "[bad](a.md#comment) [bad](#use) ![bad](plot.svg)\n"
    )
    assert dead_links(tmp_path) == ["b.md: a.md#comment", "b.md: #use", "b.md: plot.svg"]
