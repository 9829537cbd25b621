"""What is public is documented, and can grow."""

import dataclasses
import inspect
import re

import pytest
from support import command

import perfmill
import perfmill.dask
import perfmill.dataset

MODULES = [perfmill, perfmill.dask, perfmill.dataset]
ITEMS = {name: getattr(module, name) for module in MODULES for name in module.__all__}


def is_public(name):
    return not name.startswith("_")


@pytest.mark.parametrize("name", ITEMS)
def test_each_public_item_is_documented(name):
    item = ITEMS[name]
    assert item.__doc__
    assert not item.__doc__.startswith(f"{name}("), "that is the text which a dataclass makes up"
    if not inspect.isclass(item):
        for parameter in inspect.signature(item).parameters:
            assert re.search(rf"^ *{parameter}: |`{parameter}`", item.__doc__, re.MULTILINE), parameter
        return
    attributes = inspect.get_annotations(item)
    for attribute in filter(is_public, attributes):
        assert re.search(rf"^ *{attribute}: ", item.__doc__, re.MULTILINE), attribute
    private_bases = [
        base for base in item.__mro__ if base.__module__.startswith("perfmill") and base.__name__ not in ITEMS
    ]
    own_members = {member for base in [item, *private_bases] for member in vars(base)}
    for member in filter(is_public, own_members - attributes.keys()):
        assert getattr(item, member).__doc__, member


@pytest.mark.parametrize("module", MODULES)
def test_a_module_defines_nothing_public_outside_its_list(module):
    defined = {name for name, item in vars(module).items() if getattr(item, "__module__", None) == module.__name__}
    assert module.__doc__
    assert set(filter(is_public, defined)) <= set(module.__all__)


@pytest.mark.parametrize("item", [item for item in ITEMS.values() if dataclasses.is_dataclass(item)])
def test_no_program_can_depend_on_the_order_of_fields(item):
    assert all(field.kw_only for field in dataclasses.fields(item))


def test_the_version_is_the_commands():
    assert command("--version").decode().split() == ["perfmill", perfmill.__version__]
