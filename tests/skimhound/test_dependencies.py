"""What can be told of the requirements with no index. CONTRIBUTING.md has the commands for the rest."""

import tomllib

import pytest
from packaging.requirements import Requirement

from tests.support.commands import PROJECT

PYPROJECT = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))
REQUIREMENTS = {each.name: each for each in map(Requirement, PYPROJECT["project"]["dependencies"])}


def test_every_dependency_has_a_lower_bound():
    unbounded = [name for name, each in REQUIREMENTS.items() if ">=" not in str(each.specifier)]
    assert unbounded == []


@pytest.mark.parametrize(
    ("name", "version"), [("stopwordsiso", "0.6.1"), ("openpyxl", "3.1.2"), ("aiohttp", "3.13.3")]
)
def test_versions_that_are_known_to_fail_are_ruled_out(name, version):
    assert version not in REQUIREMENTS[name].specifier


def test_only_an_intel_mac_is_held_to_the_last_cryptography_with_a_wheel():
    cryptography = REQUIREMENTS["cryptography"]
    systems = [("darwin", "x86_64"), ("darwin", "arm64"), ("linux", "x86_64")]
    held = [cryptography.marker.evaluate({"sys_platform": s, "platform_machine": m}) for s, m in systems]
    assert (held, "49.0.0" in cryptography.specifier) == ([True, False, False], False)
