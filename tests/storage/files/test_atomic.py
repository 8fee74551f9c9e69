import pytest

from classifier.errors import InputError
from storage.files.atomic import atomic_file, write_atomically


def test_replaces_the_file_and_leaves_no_draft(tmp_path):
    for content in (b"old", b"new"):
        write_atomically(tmp_path / "model", content)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "model").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), atomic_file(tmp_path / "model") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(("name", "cause"), [(".", "it is a folder"), ("missing/model", "no folder")])
def test_a_path_that_cannot_be_written(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_atomically(tmp_path / name, b"new")
