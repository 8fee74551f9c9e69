import random

from storage.structure import pack_structure, unpack_structure


def test_the_structure_of_a_long_page_costs_little_beside_its_text():
    paragraphs = [random.Random(number).randbytes(200).hex() for number in range(500)]
    text, structure = "\n\n".join(paragraphs), "".join(f"<p>{each}</p>" for each in paragraphs)
    packed = pack_structure(structure, text)
    assert len(packed) < len(text) / 20
    assert unpack_structure(packed, text) == structure
    assert unpack_structure(packed, text.upper()) == unpack_structure(packed[:-9], text) == ""


def test_a_page_may_have_no_text_or_no_structure():
    assert unpack_structure(pack_structure("<p>é</p>", ""), "") == "<p>é</p>"
    assert unpack_structure(pack_structure("", "Text"), "Text") == unpack_structure(None, "Text") == ""
