"""The outputs on the page are what `perf script` and `perfmill stats` give for the same recordings."""

import re
import shlex
import subprocess
import sys

from support import ROOT


def test_the_examples_print_what_the_page_shows(tmp_path, monkeypatch, capsys):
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
