import pytest

from classifier.page import Link
from crawler.web.actions import link_acts
from tests.support.commands import run
from tests.support.crawling import crawl, health
from tests.support.site import redirect


@pytest.mark.parametrize(
    ("path", "anchor"),
    [
        ("/logout", ""),
        ("/account/sign_out/", "Bye, Ann"),
        ("/Account/LogOff.aspx", ""),
        ("/wp-login.php?action=logout&_wpnonce=1", ""),
        ("/w/index.php?title=Special:UserLogout", "Log out"),
        ("/wiki/Special:UserLogout", ""),
        ("/ucp.php?mode=logout&sid=1", ""),
        ("/index.php?route=account/logout", ""),
        ("/?logout", ""),
        ("/session/end", "Sign out"),
        ("/logout.html", "Log out"),
        ("/konto?x=9", "Abmelden"),
        ("/shop/?add-to-cart=12", "Puffin mug"),
        ("/cart/add/12", ""),
        ("/checkout/cart/add/uenc/x/product/3/", ""),
        ("/cart.php?action=remove_item&id=3", ""),
        ("/p/12/go", "Add to basket"),
        ("/posts/12/delete", ""),
        ("/blog/posts/12/delete", ""),
        ("/admin/delete.php?id=3", ""),
        ("/comments?delete=3", "×"),
        ("/edit.php?id=3&k=d", "Delete"),
        ("/newsletter/unsubscribe?email=a", "here"),
        ("/u/8f3k", "Unsubscribe"),
        ("/api/auth/signout", ""),
        ("/wiki/logout.action", "Log Out"),
        ("/support/logout", "Log out"),
        ("/api/cart/add/12", ""),
        ("/blog/my-post/delete/", "Delete"),
        ("/news/unsubscribe/8f3a9c", ""),
        ("/j_spring_security_logout", ""),
        ("/?action=logout;abc=def", ""),
        ("/cart.php?action=add&product_id=3", "Puffin mug"),
        ("/cart?add=1&id_product=3", ""),
    ],
)
def test_these_act(path, anchor):
    assert link_acts(Link(f"http://a.test{path}", anchor))


@pytest.mark.parametrize(
    ("path", "anchor"),
    [
        ("/how-to-log-out-of-everything", "Log out"),
        ("/logout-security.html", "Why logging out matters"),
        ("/help/logout", "Logging out"),
        ("/wiki/Logout", "Log out"),
        ("/2024/05/unsubscribe/", "Unsubscribe"),
        ("/sql-delete.html", "DELETE"),
        ("/Reference/Operators/delete", "delete"),
        ("/en/5/commands/delete.html", "delete"),
        ("/docs/3/delete", "delete"),
        ("/manual/15/remove", "remove"),
        ("/unsubscribe.html", "How to stop newsletters"),
        ("/search?q=logout", "logout"),
        ("/?tag=unsubscribe", "unsubscribe"),
        ("/?a=delhi", "Delhi"),
        ("/cart", "Cart"),
        ("/catalogue/blogout", ""),
        ("/elections/2024/vote", "Vote"),
        ("/del-mar/12", "Del Mar"),
        ("/article.php?id=12", "Remove ticks"),
        ("/health/opt-out/what-it-means-for-patients", "For patients"),
        ("/logout/what-it-does-to-a-session", ""),
        ("/docs/logout?lang=en", "Log out"),
        ("/posts/logout", "How logout works"),
        ("/kfz/abmelden", "Ein Auto abmelden"),
        ("/rollcall.cfm?congress=118&vote=00012", "12"),
    ],
)
def test_these_are_to_be_read(path, anchor):
    assert not link_acts(Link(f"http://a.test{path}", anchor))


def test_they_are_not_requested_even_through_a_redirect_and_why_says_so(db, site):
    site.pages = {"/": health(("/end", "Log out"), "/go", "/how-to-log-out"), "/go": redirect("/logout")}
    assert crawl(db, site.url(), follow="all").held["action"] == 2
    assert sorted(site.paths) == ["/", "/go", "/how-to-log-out"]
    assert "logging out" in run("why", site.url("/end"), "--db", db).output
