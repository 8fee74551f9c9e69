// The drawer at the side, which tells more about one page: why it was taken, or its stored text.

import { call, crawlPath } from "./api.js";
import { $, element, keyed, link, setText, shortUrl } from "./view.js";

let opener = null;

/** `key` names the button that gets the focus back, since a live update may replace it meanwhile. */
export async function showInDrawer({ title, crawl, route, page, key }, draw) {
  opener = key;
  const heading = [
    element("h3", {}, link(page.final_url, page.title || shortUrl(page.url))),
    element("p", { class: "url" }, page.url),
    element("p", { class: "byline", dir: "auto" }, [page.published_at, page.author].filter(Boolean).join(" · ")),
  ];
  $("drawer").dataset.route = route;
  setText("drawer-heading", title);
  $("drawer-body").replaceChildren(...heading, element("p", { class: "answer" }, "One moment…"));
  $("drawer").showModal();
  $("drawer").scrollTop = 0;
  const parts = await call(crawlPath(crawl, `/${route}`), { query: { url: page.url } }).then(draw, (error) => [
    element("p", { class: "notice" }, error.message),
  ]);
  if (opener === key) $("drawer-body").replaceChildren(...heading, ...parts.filter(Boolean));
}

export function showText(crawl, page, key) {
  showInDrawer({ title: "The stored text", crawl, route: "text", page, key }, ({ text }) => [
    element("p", { class: "stored", dir: "auto" }, text || "The page had no text."),
  ]);
}

$("drawer-close").addEventListener("click", () => $("drawer").close());
$("drawer").addEventListener("click", ({ clientX, target }) => {
  if (target === $("drawer") && clientX < target.getBoundingClientRect().left) target.close();
});
$("drawer").addEventListener("close", () => keyed($("pages"), opener)?.focus());
addEventListener("hashchange", () => $("drawer").close());
