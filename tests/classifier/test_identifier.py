"""The cached copy of the model that names languages."""

from classifier.languages import identifier

TEXT = "Für dieses Brot braucht man nur Mehl, Wasser und Salz."


def test_the_copy_answers_alike_and_is_made_anew_if_it_is_cut_short(tmp_path, monkeypatch):
    monkeypatch.setattr(identifier, "user_cache_path", lambda *_: tmp_path)
    unpacked = identifier.load_identifier().rank(TEXT)
    (weights,) = tmp_path.glob("*/nb_ptc.npy")
    whole, mapped = weights.stat().st_size, identifier.load_identifier()
    assert isinstance(mapped.tk_nextmove, memoryview)
    assert mapped.rank(TEXT) == unpacked and unpacked[0][0] == "de"
    del mapped
    weights.write_bytes(weights.read_bytes()[:1000])
    assert identifier.load_identifier().rank(TEXT) == unpacked
    assert weights.stat().st_size == whole


def test_it_does_without_a_cache(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(identifier, "user_cache_path", lambda *_: tmp_path / "file")
    assert identifier.load_identifier().classify(TEXT)[0] == "de"
