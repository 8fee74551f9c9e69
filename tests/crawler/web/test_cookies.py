import pytest

from classifier.errors import InputError
from crawler.inputs import read_login
from crawler.options import CrawlOptions
from crawler.web.cookies import Cookies, read_cookies
from crawler.web.credentials import Credentials, Login

SAVED = (
    "# Netscape HTTP Cookie File\n\n"
    ".example.org\tTRUE\t/\tFALSE\t0\twide\t1\n"
    "#HttpOnly_www.example.org\tFALSE\t/members\tTRUE\t4102444800.5\tnarrow\ta b\n"
    "intranet\tFALSE\t/\tFALSE\t0\tempty\t\n"
    ".example.org\tTRUE\t/\tFALSE\t1000\texpired\t1\n"
)


@pytest.mark.parametrize(
    ("url", "header"),
    [
        ("https://www.example.org/members/a", "narrow=a b; wide=1"),
        ("http://www.example.org/members/a", "wide=1"),
        ("https://a.www.example.org:8443/members/a", "wide=1"),
        ("https://example.org/", "wide=1"),
        ("http://intranet/", "empty="),
        ("https://notexample.org/", ""),
        ("https://example.org.example.com/", ""),
    ],
)
def test_a_saved_cookie_goes_to_its_own_domain_and_path(url, header):
    assert Cookies(read_cookies(SAVED.splitlines(), "jar")).header_for(url) == header


@pytest.mark.parametrize(
    ("setter", "domain", "reader", "is_sent"),
    [
        ("www.example.org", "example.org", "shop.example.org", True),
        ("example.org", "", "shop.example.org", False),
        ("a.example.co.uk", "co.uk", "other.co.uk", False),
        ("ann.github.io", "github.io", "bob.github.io", False),
        ("example.org", "example.com", "example.com", False),
        ("localhost", "", "localhost", True),
        ("[::1]:81", "", "[::1]:81", True),
    ],
)
def test_a_site_can_set_cookies_only_for_its_own_domain(setter, domain, reader, is_sent):
    cookies = Cookies()
    cookies.keep(f"http://{setter}/", ["a=1" + f"; Domain={domain}" * bool(domain)])
    assert cookies.header_for(f"https://{reader}/") == "a=1" * is_sent


def test_a_site_can_renew_and_end_cookies_but_not_pile_them_up():
    credentials, url = Credentials(Login({"Cookie": "id=old; own=1"}), ["http://a.test/"]), "http://a.test/"
    credentials.keep_cookies(url, [(b"set-cookie", value) for value in (b"id=new", b"b=1", b"b=; Max-Age=0")])
    assert credentials.added_to({}, url) == {"Cookie": "own=1; id=new"}
    credentials.keep_cookies(url, [(b"Set-Cookie", b"n%d=1" % number) for number in range(1000)])
    assert credentials.added_to({}, url)["Cookie"].count("=") < 200


def test_a_pages_scripts_get_no_login_for_another_site():
    credentials = Credentials(Login({"Key": "1"}), ["http://a.test/", "http://b.test/"])
    narrowed = credentials.narrowed_to("http://a.test/page")
    assert [narrowed.added_to({}, f"http://{host}.test/") for host in "ab"] == [{"Key": "1"}, {}]


@pytest.mark.parametrize(
    "saved",
    [
        SAVED.replace("\n", "\r\n").encode("utf-8-sig"),
        SAVED.encode("utf-16"),
        SAVED.partition("\n")[2].replace("\t", "    ").lower().replace("#httponly", "#HttpOnly").encode(),
    ],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, saved):
    (tmp_path / "jar").write_bytes(saved)
    login = read_login(CrawlOptions(cookies=str(tmp_path / "jar")), ())
    assert login.cookies == read_cookies(SAVED.splitlines(), "jar")


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ('[{"value": "s3cret"}]', "line 1.*Netscape"),
        ("# None\n", "no cookies"),
        (SAVED.splitlines()[-1], "expired"),
    ],
)
def test_a_file_that_is_no_use_is_refused(tmp_path, saved, cause):
    (tmp_path / "jar").write_text(saved)
    with pytest.raises(InputError, match=cause) as refusal:
        read_login(CrawlOptions(cookies=str(tmp_path / "jar")), ())
    assert "s3cret" not in str(refusal.value)
