import faulthandler

import pytest


@pytest.fixture(autouse=True)
def _end_a_deadlock():
    faulthandler.dump_traceback_later(600, exit=True)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture(autouse=True)
def _no_debuginfod(monkeypatch):
    monkeypatch.delenv("DEBUGINFOD_URLS", raising=False)
