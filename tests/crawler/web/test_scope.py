import pytest

from crawler.web.scope import Scope


@pytest.mark.parametrize(
    ("kind", "seed", "url", "allowed"),
    [
        ("site", "https://example.com/a", "http://www.example.com/b", True),
        ("site", "https://www.example.com/", "https://example.com/", True),
        ("site", "https://example.com/", "https://blog.example.com/", False),
        ("site", "https://example.com/", "https://example.com.evil.test/", False),
        ("site", "http://127.0.0.1:8000/", "http://127.0.0.1:9000/", False),
        ("domain", "https://a.example.co.uk/", "https://b.example.co.uk/", True),
        ("domain", "https://example.co.uk/", "https://other.co.uk/", False),
        ("domain", "https://example.com/", "https://notexample.com/", False),
        ("domain", "https://one.github.io/", "https://two.github.io/", False),
        ("domain", "http://site.test/", "http://docs.site.test/", True),
        ("domain", "http://127.0.0.1/", "http://127.1.0.1/", False),
        ("web", "https://example.com/", "https://other.test/", True),
    ],
)
def test_scope(kind, seed, url, allowed):
    assert Scope(kind, [seed]).allows(url) is allowed
