"""Real Chromium against the real server. Tabs use `localhost`, which is readable only by activeTab."""

import json
import shutil
import socket

import pytest

from tests.support.bilingual_site import SWAHILI
from tests.support.browser import chromium_with_extension, playwright_session, shown, state_of
from tests.support.health_site import ARTICLE, ARTICLE_TEXT
from tests.support.site import Reply, html


@pytest.fixture(scope="module")
def folder(server, tmp_path_factory):
    """A copy of the folder that `serve` printed, so that tests may change its pairing."""
    return shutil.copytree(server.extension_folder, tmp_path_factory.mktemp("extension") / "copy")


@pytest.fixture(scope="module")
def chromium(folder):
    with playwright_session() as playwright, chromium_with_extension(playwright, folder) as browser:
        yield browser


@pytest.fixture
def visit(chromium, site, server, folder):
    yield lambda path: chromium.open(f"http://localhost:{site.port}{path}")
    chromium.close_tabs()  # First, or an open popup would answer the change.
    chromium.worker.evaluate("Promise.all([chrome.storage.local.clear(), chrome.storage.session.clear()])")
    shutil.copy(server.extension_folder / "pairing.json", folder)


def pair(folder, port, token):
    (folder / "pairing.json").write_text(json.dumps({"port": port, "token": token}))


def test_the_popup_shows_the_category_with_no_pairing_step(chromium, visit, site):
    popup = chromium.popup_for(visit("/article"))
    assert popup.inner_text("#category") == "Health"
    assert popup.inner_text("#score").endswith("%")
    assert popup.locator("#alternatives li").count() >= 1
    assert not any(map(popup.is_visible, ("#probe", "#language", "#teach-hint")))
    assert site.paths.count("/article") == 1


def test_the_popup_shows_the_kind_date_and_author(chromium, visit, site):
    author = " ".join(["Ann Lee"] * 12)
    site.pages["/story"] = f"""<title>Malaria</title><meta name=author content="{author}">
        <meta property=og:type content=article><meta property=article:published_time content=2024-03-01>
        <script type=application/ld+json>{{"@type": "NewsArticle"}}</script>
        <article><h1>Malaria</h1><time datetime=2024-03-01>1 March</time><p>{ARTICLE_TEXT}</article>"""
    popup = chromium.popup_for(visit("/story"))
    assert (popup.inner_text("#kind"), popup.inner_text("#byline")) == ("Article", f"2024-03-01 · {author}")
    bar, byline = (popup.locator(selector).bounding_box() for selector in ("#score-bar", "#byline"))
    assert byline["x"] + byline["width"] <= bar["x"] + bar["width"]


def test_a_language_that_the_model_lacks_gets_no_guesses_and_can_be_taught(chromium, visit, site):
    site.pages["/afya"] = html("Matibabu ya ugonjwa", SWAHILI)
    popup = chromium.popup_for(visit("/afya"))
    assert (popup.inner_text("#category"), popup.inner_text("#language")) == ("Cannot tell", "Swahili")
    assert "not trained on" in popup.inner_text("#explanation")
    assert not popup.is_visible("#alternatives-part")
    shown(popup, "#teach-hint", "Teach")
    popup.click("#open-teach")
    popup.fill("#lesson-category", "Afya")
    popup.press("#lesson-category", "Enter")
    shown(popup, "#teach-status", "Learnt as Afya")
    assert (popup.inner_text("#category"), popup.inner_text("#language")) == ("Afya", "Swahili")
    assert not popup.is_visible("#teach-hint")
    popup.click("#undo-lesson")
    shown(popup, "#category", "Cannot tell")


def test_the_buttons_stay_inside_the_popup_in_a_wide_font(chromium, visit):
    popup = chromium.popup_for(visit("/article"))
    popup.evaluate("document.querySelectorAll('nav button').forEach(b => b.style.letterSpacing = '2px')")
    row, last = (popup.locator(selector).bounding_box() for selector in ("nav", "#group"))
    assert last["x"] + last["width"] <= row["x"] + row["width"]


def test_what_scripts_drew_is_classified_even_in_a_web_component(chromium, visit, site):
    site.pages["/app"] = f"""<div id=app></div><script>
        app.attachShadow({{mode: "open"}}).innerHTML = "<p>{ARTICLE_TEXT}</p>"</script>"""
    assert chromium.popup_for(visit("/app")).inner_text("#category") == "Health"


def test_linked_pages_are_read_only_when_the_user_asks(chromium, visit, site):
    popup = chromium.popup_for(visit("/gallery"))
    assert popup.inner_text("#category") == "Cannot tell"
    assert not any(path.startswith("/p/") for path in site.paths)
    popup.dispatch_event("#probe", "click")
    assert state_of(popup) == "verdict"
    assert popup.inner_text("#category") == "Health"
    assert "links to" in popup.inner_text("#explanation")


def test_nothing_typed_is_sent(chromium, visit, site):
    site.pages["/form"] = (
        f"{ARTICLE}<form><input class=f name=attributes><input class=f type=password>"
        "<input name=childNodes type=hidden value=typed-token><input name=localName type=hidden>"
        "<div role='searchbox textbox'>typed-in-a-widget</div><div class=monaco-editor>typed-code</div>"
        "<textarea class=f></textarea><div class=f contenteditable></div><p>Inside the form</p></form>"
        """<script>oninput = ({target}) => {
            const text = target.value ?? target.textContent;
            for (const name of ["value", "data-copy", "title"]) target.setAttribute(name, text);
            if (target.localName === "textarea") target.textContent = text;
            document.body.dataset.draft = location.hash = text;
        }</script>"""
    )
    tab = visit("/form")
    for field in tab.locator(".f").all():
        field.fill("typed-secret")
    assert "typed-secret" in tab.content()
    with chromium.context.expect_event("request", lambda request: request.method == "POST") as sent:
        chromium.popup_for(tab)
    assert "Inside the form" in sent.value.post_data
    assert "typed-" not in sent.value.post_data


def test_markup_in_a_title_or_a_verdict_stays_text(chromium, visit, site):
    markup = "<img id=planted src=x>"
    site.pages["/odd"] = html(markup, ARTICLE_TEXT)
    popup = chromium.popup_for(visit("/odd"))
    verdict = {
        "category": markup,
        "score": 1,
        "method": "text",
        "alternatives": [{"category": markup, "score": 0}],
        "terms": [markup],
        "author": markup,
    }
    popup.evaluate("async (verdict) => (await import('./verdict-view.js')).showVerdict({verdict})", verdict)
    assert popup.text_content("body").count(markup) == 5
    assert popup.locator("#planted").count() == 0


def test_a_web_page_cannot_read_the_pairing(chromium, visit):
    url = f"chrome-extension://{chromium.extension_id}/pairing.json"
    assert (
        visit("/article").evaluate("url => fetch(url).then(() => 'read', () => 'refused')", url) == "refused"
    )


def test_tabs_that_are_not_web_pages(chromium, visit, site):
    site.pages["/notes"] = Reply("Plain words.", content_type="text/plain")
    site.pages["/report"] = Reply(b"%PDF-1.4\n%%EOF", content_type="application/pdf")
    assert state_of(chromium.popup_for(visit("/notes"))) == "notHtml"
    assert state_of(chromium.popup_for(visit("/report"))) == "refused"
    assert state_of(chromium.popup_for(chromium.open("chrome://version/"))) == "unreadable"


def test_a_stopped_server_is_named_and_can_be_tried_again(chromium, visit, server, folder):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        pair(folder, reserved.getsockname()[1], server.token)
        popup = chromium.popup_for(visit("/article"))
    assert popup.inner_text("#failure-title") == "The server is not running"
    pair(folder, server.port, server.token)
    popup.dispatch_event("#retry", "click")
    assert state_of(popup) == "verdict"


def test_another_program_on_the_port_gets_neither_token_nor_page(chromium, visit, site, folder):
    pair(folder, site.port, "secret")
    assert state_of(chromium.popup_for(visit("/article"))) == "offline"
    assert "/v1/health" in site.paths
    assert not any("Authorization" in hit.headers for hit in site.hits)


def test_an_old_token_leads_to_pairing_which_names_a_wrong_port(chromium, visit, server, site, folder):
    pair(folder, server.port, "old")
    popup = chromium.popup_for(visit("/article"))
    assert state_of(popup) == "unpaired"
    assert popup.input_value("#port") == str(server.port)
    popup.fill("#port", str(site.port))
    popup.press("#port", "Enter")
    shown(popup, "#pairing-status", "No Skimhound server is on that port.")


def test_a_refused_permission_is_named_and_changes_nothing(chromium, visit):
    popup = chromium.popup_for(visit("/article"))
    popup.evaluate("() => { chrome.permissions.request = async () => false }")
    popup.click("#group")
    shown(popup, "#group-status", "permission was not given")
    popup.click("#badge")
    shown(popup, "#badge-status", "permission was not given")
    assert not popup.is_checked("#badge")
    assert chromium.evaluate("() => chrome.storage.session.get('wish')") == {"wish": None}


def test_a_late_answer_does_not_replace_a_newer_one(chromium, visit):
    popup = chromium.popup_for(visit("/article"))
    shows = popup.evaluate("""async () => {
        const replies = [], text = (id) => document.getElementById(id).textContent;
        chrome.runtime.sendMessage = ({action}) => new Promise((reply) => replies.push([action, reply]));
        for (const id of ["retry", "open-teach", "retry", "open-teach"]) document.getElementById(id).click();
        const answer = async (action, place, result) => {
            replies.filter(([asked]) => asked === action)[place][1]({result});
            await new Promise((resolve) => setTimeout(resolve));
        };
        for (const [place, category] of [[1, "Newer"], [0, "Older"]]) {
            const verdict = {category, score: 1, method: "text", alternatives: [], terms: []};
            await answer("classifyTab", place, {verdict});
            await answer("listLessons", place, {categories: [category], canTeach: true, lessons: []});
        }
        return [text("category"), text("categories")];
    }""")
    assert shows == ["Newer", "Newer"]


def test_settings_carry_a_version_and_keep_what_a_later_one_wrote(chromium, visit):
    popup = chromium.popup_for(visit("/article"))
    change = """async () => {
        await (await import("../settings.js")).changeSettings({maxPages: 7});
        return (await chrome.storage.local.get("settings")).settings;
    }"""
    assert popup.evaluate(change)["version"] == 1
    popup.evaluate("() => chrome.storage.local.set({settings: {version: 2, later: true}})")
    assert {"version": 2, "later": True, "maxPages": 7}.items() <= popup.evaluate(change).items()


def test_every_control_has_a_name_for_screen_readers(chromium, visit):
    popup = chromium.popup_for(visit("/article"))
    names = popup.evaluate("""() => [...document.querySelectorAll("button, input, select")]
        .map((control) => [control.id, (control.labels[0] ?? control).textContent.trim()])""")
    assert len(names) > 10
    assert [control for control, name in names if not name] == []
