"""A tiny PDF writer.

pdf("First paragraph.", ("A link", "http://a.test/"), heading="Herons", Title="A survey")
"""

import hashlib
import textwrap
import zlib

from tests.support.site import Reply

_LINES_ON_A_PAGE, _LEADING = 44, 14
# The standard's padding for passwords, in section 7.6.3.3 of ISO 32000-1.
_PADDING = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")
_FILE_ID, _PERMISSIONS = b"0123456789abcdef", -64
_FONT = b"""<</Type/Font/Subtype/Type1/BaseFont/Courier
/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[1/fi]>>>>"""
SCAN = b"q 595 0 0 842 0 0 cm BI /W 2/H 2/BPC 8/CS/G ID \x00\xff\xff\x00 EI Q\n"
"""What a page holds if it is one image."""


def pdf(*paragraphs, heading="", **options):
    """A paragraph is text, which is wrapped unless it has line breaks, or a pair of anchor and URL."""
    rows = [(heading, 20, None), None] if heading else []
    for paragraph in paragraphs:
        text, url = (paragraph, None) if isinstance(paragraph, str) else paragraph
        rows += [(line, 10, url) for line in (text.split("\n") if "\n" in text else textwrap.wrap(text, 75))]
        rows.append(None)
    pages = []
    for start in range(0, len(rows), _LINES_ON_A_PAGE):
        placed = [(740 - _LEADING * n, *row) for n, row in enumerate(rows[start:][:_LINES_ON_A_PAGE]) if row]
        content = b"".join(line(text, y, size) for y, text, size, _ in placed)
        pages.append((content, [(y, url) for y, _, _, url in placed if url]))
    return pdf_of_pages(pages, **options)


def line(text, y, size=10):
    """What draws one line of text."""
    codes = text.replace("ﬁ", "\x01").encode("cp1252").hex().encode()
    return b"BT /F %d Tf 60 %d Td <%s> Tj ET\n" % (size, y, codes)


def pdf_of_pages(pages, *, user_password=None, padding=0, **metadata):
    """A page is its content, or a pair of that and its links' heights and URLs.

    With a `user_password` it is encrypted. An empty one leaves only the owner's. `padding` adds bytes.
    """
    key, encryption = _encryption(user_password) if user_password is not None else (None, b"")
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"", _FONT]

    def secret(data):
        """For the object that is added next."""
        number = (len(objects) + 1).to_bytes(3, "little")
        return _rc4(hashlib.md5(key + number + b"\0\0").digest()[:10], data) if key else data

    def add(body):
        objects.append(body)
        return b"%d 0 R " % len(objects)

    def string(data):
        return b"<%s>" % secret(data).hex().encode()

    def stream(data, entries=b""):
        return add(b"<</Length %d%s>>stream\n%s\nendstream" % (len(data), entries, secret(data)))

    kids = b""
    for page in pages:
        content, links = (page, []) if isinstance(page, bytes) else page
        link = b"<</Subtype/Link/Rect[58 %d 560 %d]/A<</S/URI/URI%s>>>>"
        annotations = b"".join(add(link % (y - 3, y + 10, string(url.encode()))) for y, url in links)
        kids += add(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>/Contents %s"
            b"/Annots[%s]>>" % (stream(zlib.compress(content), b"/Filter/FlateDecode"), annotations)
        )
    objects[1] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids)
    stream(bytes(padding))
    entries = (
        b"/" + name.encode() + string(f"\ufeff{text}".encode("utf-16-be")) for name, text in metadata.items()
    )
    trailer = b"/Root 1 0 R/Info %s%s" % (add(b"<<%s>>" % b"".join(entries)), encryption)
    data, table = bytearray(b"%PDF-1.4\n"), b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = b"xref\n0 %d\n%strailer\n<</Size %d%s>>\nstartxref\n%d\n%%%%EOF\n"
    return bytes(data) + end % (size, table, size, trailer, len(data))


def served(data, content_type="application/pdf", **headers):
    return Reply(data, content_type=content_type, headers=headers)


def _encryption(user_password):
    """The file's key, and the entries of its trailer, for RC4 with 40 bits."""
    padded = (user_password.encode() + _PADDING)[:32]
    owner = _rc4(hashlib.md5((b"owner" + _PADDING)[:32]).digest()[:5], padded)
    key = hashlib.md5(padded + owner + _PERMISSIONS.to_bytes(4, "little", signed=True) + _FILE_ID).digest()[
        :5
    ]
    entries = (
        f"/Encrypt<</Filter/Standard/V 1/R 2/P {_PERMISSIONS}/O<{owner.hex()}>"
        f"/U<{_rc4(key, _PADDING).hex()}>>>/ID[<{_FILE_ID.hex()}><{_FILE_ID.hex()}>]"
    )
    return key, entries.encode()


def _rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    coded, i, j = bytearray(), 0, 0
    for byte in data:
        i = (i + 1) % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        coded.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(coded)
