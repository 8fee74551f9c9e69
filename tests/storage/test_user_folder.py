import pytest

from classifier.errors import SkimhoundError
from storage.personal import user_folder


def test_the_override_is_made_if_it_is_missing(monkeypatch, tmp_path):
    monkeypatch.setenv("SKIMHOUND_HOME", str(tmp_path / "a" / "b"))
    assert user_folder() == tmp_path / "a" / "b"
    assert user_folder().is_dir()


def test_a_file_in_its_place_is_named_and_left_alone(monkeypatch, tmp_path):
    (tmp_path / "home").write_text("mine")
    monkeypatch.setenv("SKIMHOUND_HOME", str(tmp_path / "home"))
    with pytest.raises(SkimhoundError, match="SKIMHOUND_HOME"):
        user_folder()
    assert (tmp_path / "home").read_text() == "mine"
