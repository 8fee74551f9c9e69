// Why a page was taken: the path from a seed, and the words that decided.

import { call, crawlPath } from "./api.js";
import { $, element, keyed, link, moment, percent, shortUrl } from "./view.js";

let opener = null;

/** `key` names the button that gets the focus back, since a live update may replace it meanwhile. */
export async function showWhy(crawl, page, key) {
  opener = key;
  const heading = [
    element("h3", {}, link(page.final_url, page.title || shortUrl(page.url))),
    element("p", { class: "url" }, page.url),
    element("p", { class: "byline", dir: "auto" }, [page.published_at, page.author].filter(Boolean).join(" · ")),
  ];
  $("why-body").replaceChildren(...heading, element("p", { class: "answer" }, "Following the trail…"));
  $("why").showModal();
  const parts = await call(crawlPath(crawl, "/why"), { query: { url: page.url } }).then(
    (answer) => explanation(page, answer),
    (error) => [element("p", { class: "notice" }, error.message)],
  );
  if (opener === key) $("why-body").replaceChildren(...heading, ...parts.filter(Boolean));
}

function explanation(page, answer) {
  const { anchor, rank, relevance, category } = answer;
  const linkText = rank !== null && `${anchor ? `“${anchor}”, with` : "It has no text, and"} rank ${rank.toFixed(2)}.`;
  return [
    element("p", { class: "answer" }, answer.reason),
    answer.path.length > 1 && part("The trail", element("ol", { class: "trail" }, ...answer.path.map(step))),
    linkText && part("The link", sentence(linkText), words(answer.link_words)),
    relevance !== null &&
      part("The page", sentence(`${percent(relevance)} relevant to the topic.`), words(answer.page_words)),
    category && part("Its category", sentence(category + sureness(page)), words(answer.category_words)),
    answer.links_reason && part("Its links", sentence(answer.links_reason)),
    part("Notes", ...answer.notes.map(sentence), sentence(`Last fetched ${moment(page.fetched_at)}.`)),
  ];
}

const sureness = ({ score }) => (score === null ? "." : `, ${percent(score)} sure.`);
const sentence = (text) => element("p", {}, text);
const part = (title, ...content) => element("section", {}, element("h4", { class: "label" }, title), ...content);

export function words(list) {
  const items = list.map((word) => element("li", { class: "pill", dir: "auto" }, word));
  return items.length > 0 && element("ul", { class: "words", "aria-label": "Deciding words" }, ...items);
}

function step({ url, anchor, relevance }, index) {
  const how = index === 0 ? "Seed" : anchor ? `“${anchor}”` : "A link with no text";
  return element(
    "li",
    {},
    element("strong", { dir: "auto" }, how),
    element("span", {}, relevance !== null && `${percent(relevance)} relevant`),
    link(url, shortUrl(url), { class: "url" }),
  );
}

$("why-close").addEventListener("click", () => $("why").close());
$("why").addEventListener("click", ({ clientX, target }) => {
  if (target === $("why") && clientX < target.getBoundingClientRect().left) target.close();
});
$("why").addEventListener("close", () => keyed($("pages"), opener)?.focus());
