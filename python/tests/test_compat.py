"""The frozen program in tests/compat still prints what it printed."""

import subprocess
import sys

from support import RECORDINGS, ROOT, SYMFS


def test_the_frozen_program_prints_what_it_printed(tmp_path):
    program = ROOT / "tests/compat/examples/tour.py"
    command = [sys.executable, program, RECORDINGS, SYMFS, tmp_path]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert printed == program.with_suffix(".txt").read_text()
