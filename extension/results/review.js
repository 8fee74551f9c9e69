// The review: one page at a time, and one key for each answer.

import { call, crawlPath } from "./api.js";
import { deedOf, effectOf, onPress, setMark, skipInAudit, takeBack } from "./marks.js";
import { $, counted, element, link, notify, relevancePercent, setText, shortUrl } from "./view.js";
import { words } from "./why.js";

const PURPOSES = {
  teach: "Do you want this page? These are the pages whose answers teach most, and each answer revises the topic.",
  audit: "Do you want this page? It was drawn at random. Skimhound hides its own verdict, which would sway yours.",
};

const dialog = $("review");
/** A step is {question, mark, undo}. A skip has no mark, and only the audit's has something to undo. */
let open = null;

export function startReview(crawl, mode) {
  open = { crawl, isAudit: mode === "audit", question: null, steps: [], isBusy: false };
  dialog.dataset.mode = mode;
  setText("review-heading", open.isAudit ? "Audit" : "Review");
  setText("review-purpose", PURPOSES[mode]);
  setText("review-effect", "");
  $("question").replaceChildren(element("p", { class: "nothing" }, "Choosing a page…"));
  dialog.showModal();
  $("question").focus();
  work(askNext);
}

/** One thing at a time, so that no key answers a page that is not shown yet. */
async function work(action) {
  const review = open;
  if (review.isBusy) return;
  review.isBusy = true;
  notify("review-problem", "");
  showControls();
  const error = await action(review).catch((failure) => failure);
  review.isBusy = false;
  if (review !== open) return;
  notify("review-problem", error?.message ?? "");
  if (review.question) showQuestion(review.question);
  else showEnd(error);
  showControls();
}

async function askNext(review) {
  const { crawl, isAudit, steps } = review;
  review.question = null;
  const skip = steps.filter(({ mark }) => !mark).map(({ question }) => question.url);
  // A new sample in the middle of a sitting would throw its answers away.
  const [route, body] = isAudit ? ["/audit/questions", { redraw: !steps.length }] : ["/questions", { skip }];
  const { questions } = await call(crawlPath(crawl, route), { method: "POST", body });
  review.question = questions[0] ?? null;
}

async function answer(review, mark) {
  const { crawl, isAudit, question } = review;
  const change = await (mark ? setMark(crawl, question.url, mark) : isAudit && skipInAudit(crawl, question.url));
  review.steps.push({ question, mark, undo: change.undo });
  report(review, mark ? deedOf(mark) : "Skipped", question, change);
  await askNext(review);
}

async function undo(review) {
  const step = review.steps.at(-1);
  const change = step.undo && (await takeBack(review.crawl, step.undo));
  review.steps.pop();
  review.question = step.question;
  report(review, "Undone", step.question, change);
}

const titleOf = ({ title, url }) => title || shortUrl(url);

function report(review, deed, question, change) {
  const effect = change && !review.isAudit ? ` ${effectOf(change)}` : "";
  if (review === open) setText("review-effect", `${deed}: “${titleOf(question)}”.${effect}`);
}

function showQuestion(question) {
  const { url, excerpt, relevance, is_find: isFind } = question;
  const standing = `${isFind ? "A find" : "Not a find"} for now${relevance === null ? "" : `, at ${relevancePercent(relevance)} relevance`}.`;
  const verdict = open.isAudit ? [] : [element("p", { class: "so-far" }, standing), words(question.words)];
  showInQuestion(
    element("h3", {}, link(url, titleOf(question))),
    element("p", { class: "url" }, shortUrl(url)),
    element("p", { class: "text", dir: "auto" }, excerpt),
    ...verdict.filter(Boolean),
  );
}

function showEnd(error) {
  const retry = error && element("button", {}, "Try again");
  retry?.addEventListener("click", () => work(askNext));
  showInQuestion(element("p", { class: "nothing" }, retry ?? "There is no page left to ask about."));
}

function showInQuestion(...parts) {
  if ($("question").contains(document.activeElement)) $("question").focus();
  $("question").replaceChildren(...parts);
  $("question").scrollTop = 0;
}

const ACTIONS = {
  "review-wanted": (review) => answer(review, "wanted"),
  "review-unwanted": (review) => answer(review, "unwanted"),
  "review-skip": (review) => answer(review, null),
  "review-undo": undo,
};

/** A disabled button would lose the focus, so these only say that they are. */
function showControls() {
  const { question, steps, isBusy } = open;
  dialog.dataset.busy = isBusy;
  for (const id in ACTIONS) $(id).ariaDisabled = isBusy || !(id === "review-undo" ? steps.length : question);
  setText("review-count", counted(steps.filter(({ mark }) => mark).length, "answer"));
}

for (const [id, action] of Object.entries(ACTIONS)) {
  onPress($(id), () => $(id).ariaDisabled === "true" || work(action));
}
$("review-leave").addEventListener("click", () => dialog.close());
dialog.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const isItsKey = (button) => button.getAttribute("aria-keyshortcuts").split(" ").includes(event.key.toUpperCase());
  const button = [...dialog.querySelectorAll("[aria-keyshortcuts]")].find(isItsKey);
  if (!button) return;
  event.preventDefault();
  button.click();
});
addEventListener("hashchange", () => dialog.close());
