// Why a page was taken: the path from a seed, and the words that decided.

import { showInDrawer } from "./drawer.js";
import { element, link, moment, percent, relevancePercent, shortUrl } from "./view.js";

const WAYS = { seed: "Seed", sitemap: "The site’s sitemap", entry: "Listed there", link: "A link with no text" };

export function showWhy(crawl, page, key) {
  showInDrawer({ title: "Why this page was taken", crawl, route: "why", page, key }, (answer) => explanation(page, answer));
}

function promise({ anchor, rank }) {
  const how = rank >= 0.6 ? "promising" : rank >= 0.25 ? "fairly promising" : "like a long shot";
  const subject = anchor ? `The link “${anchor}”` : "Its address";
  return `${subject} looked ${how} (${Math.round(100 * rank)} of 100). The most promising links are fetched first.`;
}

function explanation(page, answer) {
  const { rank, relevance, category } = answer;
  return [
    element("p", { class: "answer" }, answer.reason),
    answer.path.length > 1 && part("The trail", element("ol", { class: "trail" }, ...answer.path.map(step))),
    rank !== null && part("The link", sentence(promise(answer)), words(answer.link_words)),
    relevance !== null &&
      part("The page", sentence(`${relevancePercent(relevance)} relevant to the topic.`), words(answer.page_words)),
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

function step({ url, anchor, relevance, via }) {
  const how = anchor && via !== "seed" ? `“${anchor}”` : WAYS[via];
  return element(
    "li",
    {},
    element("strong", { dir: "auto" }, how),
    element("span", {}, relevance !== null && `${relevancePercent(relevance)} relevant`),
    link(url, shortUrl(url), { class: "url" }),
  );
}
