"""The package's modules depend on each other in one direction."""

import ast
import graphlib
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "perfmill"


def imported_names(source):
    """Also those inside functions and under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = f"perfmill.{node.module or ''}".rstrip(".") if node.level else node.module
            yield from (f"{module}.{alias.name}" for alias in node.names)


def import_order(sources):
    """Raises CycleError if there is none."""
    graph = {}
    for module, source in sources.items():
        paths = (f"{name}.__init__".split(".") for name in imported_names(source))
        used = {path[1] if path[1] in sources else "__init__" for path in paths if path[0] == "perfmill"}
        graph[module] = used - {module}  # dataset imports itself when it runs as a program.
    return list(graphlib.TopologicalSorter(graph).static_order())


def test_the_package_has_no_import_cycle():
    order = import_order({path.stem: path.read_text() for path in PACKAGE.glob("*.py*")})
    assert order.index("_pass") < order.index("_parquet") < order.index("_table") < order.index("__init__")


@pytest.mark.parametrize(
    "source",
    [
        "import perfmill",
        "from perfmill import a",
        "from . import a",
        "from .a import name",
        "def f():\n    from perfmill.a import name",
        "if TYPE_CHECKING:\n    import perfmill.a",
    ],
)
def test_a_cycle_is_found_in_any_form_of_import(source):
    with pytest.raises(graphlib.CycleError):
        import_order({"__init__": "import perfmill.a", "a": "import perfmill.b", "b": source})
