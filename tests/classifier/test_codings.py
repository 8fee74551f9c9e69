import gzip
import zlib
from itertools import pairwise

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.formats.codings import BrokenStreamError, Decoder, decoded, zstd

CODERS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress}


@given(
    st.binary(min_size=1, max_size=50),
    st.sampled_from([1, 9000]),
    st.lists(st.sampled_from(list(CODERS)), max_size=3),
    st.lists(st.integers(0, 120)),
)
def test_a_body_is_the_same_wherever_it_is_divided(text, copies, codings, cuts):
    body = text * copies
    for coding in codings:
        body = CODERS[coding](body)
    decoder, places = Decoder(codings), [0, *sorted(cuts), None]
    assert (
        b"".join(b"".join(decoder.feed(body[start:end])) for start, end in pairwise(places)) == text * copies
    )
    decoder.finish()


@pytest.mark.parametrize("coding", CODERS)
def test_no_part_of_a_stream_passes_for_the_whole(coding):
    text = b" ".join(b"%d" % number**3 for number in range(99))
    body = CODERS[coding](text)
    for end in range(1, len(body)):
        try:
            assert b"".join(decoded(body[:end], [coding], 10**6)) == text
        except BrokenStreamError:
            continue


@pytest.mark.parametrize("coding", ["gzip", "zstd"])
def test_all_members_are_read(coding):
    assert b"".join(decoded(CODERS[coding](b"a") + CODERS[coding](b"b"), [coding], 9)) == b"ab"


@pytest.mark.parametrize("coding", CODERS)
def test_a_bomb_is_unpacked_only_as_far_as_it_is_read(coding):
    assert len(next(Decoder([coding]).feed(CODERS[coding](bytes(1 << 24))))) <= 1 << 18
