"""The manual's links lead somewhere, and its examples print what it shows."""

import re
import shlex
import subprocess
import sys
from collections import Counter

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    counts = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{number}" if number else name for name, count in counts.items() for number in range(count)}


def links_of(page):
    """The relative ones, each as a path and an anchor."""
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    for target, anchor in links_of(page):
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), target


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links_of(PAGES[0])}


@pytest.mark.filterwarnings("ignore::perfmill.SymbolWarning")
def test_the_examples_print_what_the_page_shows(tmp_path, monkeypatch, capsys):
    """The outputs on the page are what `perf script` and `perfmill stats` give for the same recordings."""
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/python.md").read_text()

    [command] = re.findall(r"^python (-m perfmill\.dataset .*)", page, re.MULTILINE)
    subprocess.run([sys.executable, *shlex.split(command)], check=True)

    examples = re.findall(r"```python\n(.*?)```\n\n```\n(.*?)```", page, re.DOTALL)
    assert len(examples) == page.count("```python") > 0
    printed = []
    for code, _ in examples:
        exec(code, {})
        printed.append(capsys.readouterr().out)
    assert printed == [output for _, output in examples]
