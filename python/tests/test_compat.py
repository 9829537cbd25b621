"""The frozen programs in tests/compat still print what they printed."""

import subprocess
import sys

import pytest
from support import RECORDINGS, ROOT, SYMFS


@pytest.mark.parametrize("name", ["tour.py", "analysis.py"])
def test_the_frozen_program_prints_what_it_printed(tmp_path, name):
    program = ROOT / "tests/compat/examples" / name
    command = [sys.executable, program, RECORDINGS, SYMFS, tmp_path]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert printed == program.with_suffix(".txt").read_text()
