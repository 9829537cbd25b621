"""The tutorial's commands and edits, as its page gives them, find what the page says that they find."""

import os
import platform
import re
import shutil
import subprocess

import pytest
from support import ROOT

PAGE = ROOT / "docs/tutorial.md"
PROGRAM = ROOT / "examples/tutorial/shop.cpp"
HOT_LINE = next(f"shop.cpp:{n}" for n, line in enumerate(PROGRAM.read_text().splitlines(), 1) if "::find(" in line)


def apply_diff(diff, source):
    old, new = ("".join(re.findall(rf"^[{sign}](.*\n)", diff, re.MULTILINE)) for sign in "-+")
    text = source.read_text()
    assert text.count(old) == 1, old
    source.write_text(text.replace(old, new))


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("tutorial")


@pytest.fixture(scope="module")
def printed(directory):
    """Follows the page, and returns each command's standard output."""
    # perf keeps a copy of each binary under $HOME. perfmill looks elsewhere, so that an overwritten binary is gone.
    environment = {**os.environ, "HOME": str(directory), "PERF_BUILDID_DIR": str(directory / "empty")}
    environment.pop("DEBUGINFOD_URLS", None)

    def run(command):
        return subprocess.run(
            command, shell=True, cwd=directory, env=environment, capture_output=True, text=True, check=False
        )

    trial = run("perf record -B -e sched:sched_switch -o trial.data true")
    if trial.returncode != 0:
        pytest.skip(f"perf cannot record the scheduler here: {trial.stderr}")

    shutil.copy(PROGRAM, directory)
    outputs = {}
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL):
        if language == "diff":
            apply_diff(block, directory / PROGRAM.name)
            continue
        assert language == "console"
        for command in re.findall(r"^\$ (.*)", block.replace("\\\n", ""), re.MULTILINE):
            result = run(command)
            assert result.returncode == 0, f"{command}\n{result.stderr}"
            outputs[command] = result.stdout
    return outputs


def first_row(output, heading):
    lines = output.splitlines()
    return next(lines[number + 1] for number, line in enumerate(lines) if heading in line)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="elsewhere -O2 may keep frame pointers")
def test_doctor_misses_frame_pointers_until_its_remedy_is_taken(printed):
    assert re.search(r"^no_frame_pointers: \S*/shop ", printed["perfmill doctor first.data"], re.MULTILINE)
    assert "no_frame_pointers" not in printed["perfmill doctor before.data"]


def test_report_has_the_hot_function_first(printed):
    assert first_row(printed["perfmill report --limit 3 before.data"], "Self").endswith(" price_of(int)")


@pytest.mark.parametrize("recording", ["before.data", "packed.data"])
def test_annotate_has_the_linear_search_first(printed, recording):
    """The packed file is read after both the binary and the source have changed."""
    row = first_row(printed[f"perfmill annotate price_of {recording}"], "Hottest lines")
    assert f" {HOT_LINE} " in row
    assert "std::ranges::find(" in row


def test_latency_finds_the_lock_and_its_holder(printed):
    output = printed["perfmill latency --kind blocked waits.data"]
    stalls, idle = output.split("\nIdle")
    assert first_row(stalls, "Count").endswith(" book(int) (lock)")
    assert re.search(r"in book\(int\) < main .*\n +woken by backups \d+ in back_up\(\)", stalls)
    assert re.search(r" upload\(.*\) \(sleep\)", idle)


@pytest.mark.usefixtures("printed")
def test_the_page_is_written(directory):
    assert (directory / "shop.html").read_text().lower().startswith("<!doctype html>")


def test_diff_sees_the_fix(printed):
    row = first_row(printed["perfmill diff packed.data after.data"], "Self change")
    assert re.fullmatch(r" *-\d[^~]* price_of\(int\)", row)  # A ~ would mark the change as noise.
