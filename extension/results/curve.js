// The harvest curve: finds against pages fetched.

import { $, counted, setText, shape } from "./view.js";

const MARGIN = { top: 10, right: 14, bottom: 22, left: 36 };
const CAPTION = "finds by pages fetched";
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

let curve = [[0, 0]];

export function showCurve(points) {
  curve = points;
  draw();
}

/** Round numbers from 0 to `most` or just past it. */
function ticks(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / 5, 1)));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size * 5 >= most);
  return Array.from({ length: Math.max(Math.ceil(most / step), 1) + 1 }, (_, index) => index * step);
}

const reading = ([pages, finds]) => `${counted(finds, "find")} in ${counted(pages, "page")}`;

function draw() {
  const { clientWidth: width, clientHeight: height } = $("curve-frame");
  if (!width) return;
  const [pages, finds] = curve.at(-1);
  const levels = ticks(finds);
  const x = (value) => MARGIN.left + (value / (pages || 1)) * (width - MARGIN.left - MARGIN.right);
  const y = (value) => MARGIN.top + (1 - value / levels.at(-1)) * (height - MARGIN.top - MARGIN.bottom);
  const line = `M${curve.map((point) => `${x(point[0])},${y(point[1])}`).join("L")}`;
  const marker = shape("circle", { r: 4.5 });
  const mark = (point, text) => {
    marker.setAttribute("cx", x(point[0]));
    marker.setAttribute("cy", y(point[1]));
    setText("curve-reading", text);
  };

  const svg = $("curve");
  svg.replaceChildren(
    ...levels.flatMap((level) => [
      shape("line", { x1: x(0), x2: width - MARGIN.right, y1: y(level), y2: y(level) }),
      shape("text", { x: x(0) - 8, y: y(level) + 4, "text-anchor": "end" }, compact(level)),
    ]),
    ...ticks(pages)
      .filter((tick) => tick <= pages)
      .map((tick) => shape("text", { x: x(tick), y: height - 3, "text-anchor": "middle" }, compact(tick))),
    shape("path", { class: "area", d: `${line}V${y(0)}Z` }),
    shape("path", { class: "line", d: line }),
    marker,
  );
  const halfway = curve[curve.length >> 1];
  svg.setAttribute("aria-label", `Harvest curve: ${reading(halfway)} halfway, and ${reading(curve.at(-1))} in all.`);
  svg.onpointermove = ({ clientX }) => {
    const pointer = clientX - svg.getBoundingClientRect().left;
    const point = curve.find(([count]) => x(count) >= pointer) ?? curve.at(-1);
    mark(point, reading(point));
  };
  svg.onpointerleave = () => mark(curve.at(-1), CAPTION);
  mark(curve.at(-1), CAPTION);
}

new ResizeObserver(draw).observe($("curve-frame"));
