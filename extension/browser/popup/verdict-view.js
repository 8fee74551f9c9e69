import { showSightings } from "./mark-view.js";
import { element, fill, sentence, setText, showSection } from "./view.js";

const MAX_ALTERNATIVES = 3;
const MAX_TERMS = 8;
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });
// A verdict says so only in its reason.
const LACKS_LANGUAGE = /language that this model was not trained on/;

const METHODS = {
  text: "Judged by its own text, not by linked pages.",
  links: "This page has little text, so it was judged by the pages it links to.",
};
const LESSONS = { same: "You taught Skimhound this page.", similar: "It is like what you have taught Skimhound." };

export function showVerdict({ verdict, couldProbe, lesson = null, seen = null }) {
  const known = verdict.category !== null;
  const lacksLanguage = !known && LACKS_LANGUAGE.test(verdict.reason ?? "");
  setText("category", known ? verdict.category : "Cannot tell");
  setText("score", !known ? "" : lesson === "same" ? "Taught" : percent(verdict.score));
  element("sure").hidden = !known || lesson === "same";
  setText("explanation", known ? (LESSONS[lesson] ?? METHODS[verdict.method]) : sentence(verdict.reason ?? ""));
  element("teach-hint").hidden = !lacksLanguage;
  showFacts(verdict);
  showSightings(seen);
  element("score-bar").hidden = !known;
  fill(element("score-bar"), verdict.score ?? 0);

  setText("alternatives-heading", known ? "Runners-up" : "Best guesses");
  // A guess at words that the model cannot read would be noise.
  showList("alternatives", lacksLanguage || lesson === "same" ? [] : verdict.alternatives.slice(0, MAX_ALTERNATIVES).map(alternativeItem));
  showList("terms", known ? verdict.terms.slice(0, MAX_TERMS).map(termItem) : []);
  element("probe-part").hidden = !couldProbe || lacksLanguage;
  showSection("verdict", known ? "verdict" : "cannotTell");
}

function showFacts({ kind, language, published_at: day, author }) {
  const languageName = language && language !== "en" ? LANGUAGES.of(language) : "";
  setText("kind", kind ?? "");
  setText("language", languageName);
  setText("byline", [day, author].filter(Boolean).join(" · "));
  element("facts").hidden = !(kind || languageName || day || author);
}

function showList(id, items) {
  element(id).replaceChildren(...items);
  element(`${id}-part`).hidden = items.length === 0;
}

function alternativeItem({ category, score }) {
  const item = element("alternative").content.cloneNode(true);
  item.querySelector(".name").textContent = category;
  item.querySelector(".percent").textContent = percent(score);
  fill(item.querySelector(".bar"), score);
  return item;
}

function termItem(term) {
  const item = document.createElement("li");
  item.textContent = term;
  return item;
}

/** Rounding must not claim certainty. */
function percent(score) {
  if (score < 0.005) return "<1%";
  return score >= 0.995 ? ">99%" : `${Math.round(score * 100)}%`;
}
