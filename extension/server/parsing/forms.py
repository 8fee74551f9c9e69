"""Takes out of a page whatever may have been typed into it, in case the caller has not."""

from selectolax.lexbor import LexborHTMLParser

from classifier.html.limits import encode_within_limits

_FIELDS = ", ".join(
    [
        "textarea, select, datalist, output, template",
        '[contenteditable]:not([contenteditable="false" i])',
        *(f'[role~="{role}" i]' for role in ("combobox", "searchbox", "spinbutton", "textbox")),
    ]
)


def without_form_values(html: str) -> str:
    tree = LexborHTMLParser(encode_within_limits(html))
    for node in tree.css("input[value]"):
        del node.attrs["value"]
    for node in tree.css(_FIELDS):
        if node.tag == "html":
            return ""
        node.decompose(recursive=False)
    return tree.html or ""
