# ruff: noqa: E501
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.html.parsing import parse_html
from classifier.page import Page

TELLING = "Malaria vaccine cuts child deaths, doctors say | Health Daily"
MENU = "".join(f"<a href=/{name}>{name}</a> " for name in ["Medicine", "Nutrition", "Fitness", "Hospitals"])
FORM = "<form><label>Email<input name=e></label> <label>Password<input type=password></label>{}</form>"
BANNER = "<p>We use cookies to improve your experience. By continuing you agree to our use of cookies.</p>"
STORY = (
    "<h1>Malaria vaccine</h1><p>Doctors gave patients three doses of the vaccine in a clinical trial. "
    "Infections fell by half, and fewer children needed treatment in hospital for the disease.</p>"
)

WALLS = [
    ("shell", "React App", "<noscript>You need to enable JavaScript to run this app.</noscript><div id=root>"),
    ("shell", TELLING, "<div id=app>Loading…</div>"),
    ("shell", "Acme", "<p>We're sorry but Acme doesn't work properly without JavaScript enabled. Please enable it."),
    ("consent", TELLING, f"<div id=onetrust-banner-sdk>{BANNER}<button>Accept all</button></div>"),
    ("consent", TELLING, "<div role=dialog><p>Wir verwenden Cookies.<button>Alle akzeptieren</button></div>"),
    (
        "consent",
        "Before you continue to Videos",
        "<h1>Before you continue</h1><p>We use cookies and data to<ul><li>Deliver and maintain our services"
        "<li>Track outages and protect against spam, fraud and abuse<li>Measure audience engagement and site "
        "statistics to understand how our services are used</ul><p>If you choose to “Accept all”, we will also "
        "use cookies and data to show personalised ads, depending on your settings.",
    ),
    (
        "consent",
        TELLING,
        "<h2>We value your privacy</h2><p>We and our 842 partners store and/or access information on a device, "
        "such as cookies, and process personal data, such as unique identifiers, for personalised advertising "
        "and content. With your permission we and our partners may use precise geolocation data. You may click "
        "to consent, or access more detailed information and change your preferences before consenting. "
        "Your preferences will apply to this website only. You can withdraw your consent at any time."
        "<button>Agree</button><button>More options</button>",
    ),
    (
        "consent",
        TELLING,
        "<h1>Cookies on Health Daily</h1><p>This site uses cookies and similar technologies to personalise "
        "content, analyse traffic and show you relevant advertising. Some are essential for the site to work. "
        "Click “Accept all” to agree, or choose which ones you allow. You can change your mind at any time by "
        "visiting the link in the footer.</p><button>Accept all</button><button>Reject all</button>",
    ),
    ("consent", "Le Journal", "<p>Nous utilisons des cookies pour mesurer l'audience. <a>Continuer sans accepter</a>"),
    ("login", "Sign in to Acme · Acme", FORM.format("<a href=/reset>Forgot password?</a>")),
    ("login", TELLING, "<h1>Log in to continue</h1>" + FORM.format("Remember me")),
    ("login", TELLING, "<h1>Malaria vaccine</h1><p>You must be logged in to view this content."),
    ("login", "Sign in - Accounts", "<h1>Sign in</h1><p>Use your account<input type=email><a href=/n>Create account</a>"),
    ("login", "Acme Bank", "<form><input name=user><input type=password></form>"),
    ("login", TELLING, "<div class=modal><form><input type=password><button>Go</button></form></div>"),
    (
        "login",
        "Patient portal | City Hospital",
        "<h1>Welcome back</h1><p>See your test results, book appointments and message your doctor, all in one "
        "secure place.</p>" + FORM.format("<a href=/r>Forgot your password?</a>"),
    ),
    ("login", "Anmelden", "<h1>Anmelden</h1><input type=password><a href=/p>Passwort vergessen?</a>"),
    ("login", "ログイン", "<input type=password><p>パスワードをお忘れですか"),
    ("error", "404 Not Found", "<h1>Not Found</h1><p>The requested URL was not found on this server."),
    ("error", TELLING, "<h1>Oops!</h1><p>We can’t find the page you’re looking for. It may have moved."),
    ("error", "Health Daily", "<h1>404</h1><p>Looks like this one took a sick day. <a href=/>Back to home</a>"),
    ("error", "Health Daily", "<h2>Something went wrong</h2><p>Please try again later."),
    ("error", "503 Service Temporarily Unavailable", "<center><h1>503</h1></center><hr><center>nginx</center>"),
    ("error", "Health Daily", "<h1>Sorry, this page isn't available</h1><p>The link you followed may be broken."),
    (
        "error",
        "Page not found - Health Daily",
        "<h1>Page not found</h1><p>Sorry, the page you requested does not exist.<h2>Popular</h2>"
        + "".join(f"<p><a href=/{n}>Vaccine trial {n} gives patients and doctors hope</a>" for n in range(30)),
    ),
    (
        "error",
        TELLING,
        "<h1>We’re sorry</h1><p>The article you’re looking for has been moved.<h2>Most read</h2>"
        + "".join(f"<p>Doctors say that trial {n} of the new drug helped most patients recover." for n in range(9)),
    ),
    ("error", "", "<b>Fatal error</b>: Uncaught PDOException: Connection refused in /var/www/db.php on line 12"),
    ("consent", TELLING, "<div id=gdpr><p>Cookies help us to run this site.</p><button>OK</button></div>"),
    ("error", "Wir sind bald zurück", "<p>Die Seite wurde leider nicht gefunden."),
    ("error", "Tienda", "<h1>Página no encontrada</h1><p>La página que buscas no existe."),
    ("error", "Магазин", "<h1>Страница не найдена</h1>"),
    ("error", "商店", "<p>抱歉，您访问的页面不存在。"),
    ("robots", "Just a moment...", "<h1>health.test</h1><p>Verifying you are human. This may take a few seconds."),
    ("robots", "Attention Required! | Cloudflare", "<h1>Sorry, you have been blocked</h1><p>Ray ID: 8a1"),
    ("parked", "vaccines.test", "<h1>vaccines.test</h1><p>This domain may be for sale. <a href=/b>Buy this domain</a>"),
    ("parked", "Welcome to nginx!", "<p>If you see this page, the nginx web server is successfully installed."),
]  # fmt: skip

ARTICLES = [
    (TELLING, f"<div class=cookie-banner>{BANNER}</div>{STORY}"),
    (TELLING, f"<div><h2>We value your privacy</h2>{BANNER}<a>Accept all</a> <a>Reject all</a></div>{STORY}"),
    (TELLING, "<h3>Log in</h3>" + FORM.format("Remember me <a href=/r>Forgot your password?</a>") + STORY),
    (
        "How cookie banners work",
        "<h1>How cookie banners work</h1><p>A cookie is a small piece of data that a web server stores in the "
        'browser. Banners that say "we use cookies" and offer "Accept all" ask for consent to tracking.',
    ),
    (
        "How to fix a 404 Not Found error",
        "<h1>How to fix a 404 Not Found error</h1><p>A 404 error means that the page was not found on this "
        "server. Check the URL, the web server's configuration and the redirect rules in your application.",
    ),
    (
        "HTTP 404",
        "<h1>HTTP 404</h1><p>In computer networks, 404 is the status code with which a web server says that it "
        "could not find what the browser requested. The code is part of the HTTP protocol, and software "
        "developers often see it when a link is broken or a file has been moved. Web servers such as Apache "
        "and nginx can be configured to show a custom page, and some frameworks return it to hide a resource.",
    ),
    (
        "Designing a secure login form",
        "<h1>Designing a secure login form</h1><p>Developers should hash each password on the server, limit "
        "login attempts, and protect the remember me token and the forgot password flow in their code.",
    ),
    ("Chocolate chip cookies", "<p>We use cookies as the base of this dessert recipe. Bake with butter and sugar."),
    ("The API platform | Sign up for free", "<p>Develop, test and manage APIs and software services."),
    ("Forbidden Planet", "<p>A science fiction film of 1956, with the actor Leslie Nielsen."),
    ("Ann's guitar band", "<p>Our songs, albums and concerts. This page is under construction. <a>Back to home</a>"),
]  # fmt: skip


def document(title, body, menu=""):
    return parse_html(f"<title>{title}</title><script src=a.js></script>{menu}{body}", "http://site.test/x")


@pytest.mark.parametrize(
    "menu", ["", f"<nav>{MENU}</nav><footer>© Health Daily</footer>", f"<header>{MENU}</header>"], ids=len
)
@pytest.mark.parametrize(("kind", "title", "body"), WALLS, ids=lambda value: value[:20])
def test_a_wall_gets_its_own_reason_and_asks_for_no_probes(built_in, kind, title, body, menu):
    verdict = built_in.classify_page(document(title, body, menu))
    assert verdict.category is None and kind in verdict.reason
    assert kind == "shell" or not verdict.wanted_links


@pytest.mark.parametrize(("title", "body"), ARTICLES, ids=lambda value: value[:20])
def test_an_article_that_mentions_or_carries_a_wall_keeps_its_category(built_in, title, body):
    assert built_in.classify_page(document(title, body, f"<nav>{MENU}</nav>")).reason is None


def test_a_shell_that_describes_itself_gets_an_answer(built_in):
    head = "<meta name=description content='Doctors and nurses who treat diabetes and heart disease.'>"
    assert built_in.classify_page(document("City Clinic", f"{head}<div id=root>")).category == "Health"


def test_a_gallery_under_a_banner_still_asks_for_its_links(built_in):
    links = "".join(f"<a href=/{number}><img></a>" for number in range(5))
    assert built_in.classify_page(document("", f"<div id=consent>{BANNER}</div>{links}")).wanted_links


@given(st.text(max_size=30), st.text(max_size=80), st.booleans())
def test_any_page_has_a_category_or_a_reason(small_model, title, text, has_scripts):
    verdict = small_model.classify_page(Page(title=title, text=text, has_scripts=has_scripts))
    assert (verdict.category is None) != (verdict.reason is None)
