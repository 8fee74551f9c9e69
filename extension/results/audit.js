// The audit's figure, or the offer of an audit.

import { $, counted, notify, number, percent, setText } from "./view.js";

const OFFER = "Answer yes or no for a random sample of pages, and get the precision with its 95% interval.";

const answersIn = ({ wanted, unwanted }) => wanted + unwanted;

// Rounded outwards, so that the interval never seems narrower than it is.
const between = ({ low, high }) => `${Math.floor(100 * low + 1e-9)}% to ${Math.ceil(100 * high - 1e-9)}%`;

function missed({ pages, all_wanted: wanted }) {
  if (!wanted) return "";
  const range = `${number(wanted.low)} to ${number(wanted.high)}`;
  return `Of the ${counted(pages, "rejected page")}, about ${number(Math.round(wanted.estimate))} may be wanted (${range}).`;
}

export function showAudit(audit) {
  const { precision, precision_now: now, finds, rejected, is_outdated: isOutdated } = audit ?? {};
  const answers = audit ? answersIn(finds) + answersIn(rejected) : 0;
  const sentences = [
    precision
      ? `95% interval: ${between(precision)}, from ${counted(answers, "answer")}, ${number(answersIn(finds))} of them on finds.`
      : answers
        ? `${counted(answers, "answer")} so far, and none on a find.`
        : OFFER,
    now && percent(now.estimate) !== percent(precision.estimate) && `With your marks it is ${percent(now.estimate)} (${between(now)}).`,
    answers && missed(rejected),
    answers && (isOutdated ? "The finds have changed since, so this is out of date." : "Pages never fetched are not counted."),
  ];
  notify("precision", precision ? percent(precision.estimate) : "");
  setText("audit-heading", precision ? `Precision of the ${counted(finds.pages, "find")} that the sample was drawn from` : "How good are these finds?");
  setText("audit-text", sentences.filter(Boolean).join(" "));
  setText("start-audit", !answers ? "Start an audit" : isOutdated ? "Start a new audit" : "Go on with the audit");
}
