"""Make the README's screenshots, in real Chromium, from a crawl of the demo site that the popup starts."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from skimhound.demo_server import serve_demo_site
from tests.support.browser import chromium_with_extension, playwright_session, shown
from tests.support.server import running_server

IMAGES = Path(__file__).parent.parent / "docs" / "images"
PAGE = "/kitchen/sourdough.html"
MAX_PAGES = 20
SCHEMES = ("light", "dark")
# A browser draws an edge around its popups.
_FRAME = "() => { document.body.style.border = '1px solid var(--edge)' }"
# The store's path is of the machine that takes the pictures.
_WITHOUT_STORE = "#store { display: none }"


def main() -> None:
    with (
        TemporaryDirectory() as home,
        running_server(Path(home)) as server,
        serve_demo_site() as origin,
        playwright_session() as playwright,
        chromium_with_extension(playwright, server.extension_folder, device_scale_factor=2) as browser,
    ):
        tab = browser.open(origin.replace("127.0.0.1", "localhost") + PAGE)
        popup = browser.popup_for(tab)
        popup.click("#open-find")
        popup.fill("#max-pages", str(MAX_PAGES))
        popup.click("#start")
        shown(popup, "#crawl-counts", "pages")
        shown(popup, "#crawl-state", "ended")

        popup = browser.popup_for(tab)
        shown(popup, "#crawl-state", "ended")
        popup.evaluate(_FRAME)
        for scheme in SCHEMES:
            popup.emulate_media(color_scheme=scheme)
            save(f"popup-{scheme}", popup.locator("body").screenshot())

        with browser.context.expect_page() as opened:
            popup.click("#crawl-results")
        results = opened.value
        results.set_viewport_size({"width": 1360, "height": 940})
        results.wait_for_selector("body[data-state=crawl] #pages li")
        results.wait_for_load_state("networkidle")
        for scheme in SCHEMES:
            results.emulate_media(color_scheme=scheme)
            save(f"results-{scheme}", results.screenshot(style=_WITHOUT_STORE))


def save(name: str, png: bytes) -> None:
    IMAGES.mkdir(exist_ok=True)
    path = IMAGES / f"{name}.png"
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(path, optimize=True)
    print(f"{path} ({path.stat().st_size // 1024} KB)")


if __name__ == "__main__":
    main()
