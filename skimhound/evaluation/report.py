"""An evaluation as one HTML page that needs no script and no other file."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib import resources
from math import sqrt

from classifier.evaluation.metrics import CalibrationBin, confusion
from classifier.urls import normalize_url
from skimhound.evaluation.results import Evaluation, Mistake
from skimhound.output import counted, shortened
from skimhound.terminal import printable

_PLOT_SIZE = 300


def report_html(evaluation: Evaluation) -> str:
    style = (resources.files(__package__) / "report.css").read_text("utf-8")
    warnings = "".join(f'<p class="warning">{_text(warning)}</p>' for warning in evaluation.warnings)
    headlines = "".join(
        f"<div><dt>{name}</dt><dd><b>{value}</b>{_text(meaning)}</dd></div>"
        for name, value, meaning in evaluation.headlines()
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Skimhound evaluation</title>
<style>{style}</style>
</head>
<body>
<h1>Skimhound evaluation</h1>
<p>{_text(evaluation.description)}</p>
{warnings}
<dl>{headlines}</dl>
<div class="pair">
<section><h2>Categories</h2>
<p>Precision is the share of a category's guesses that were right. Recall is the share of its pages found.</p>
{_categories(evaluation)}</section>
<section><h2>Calibration</h2>
<p>On the dashed line, a score of 0.8 is right 8 times in 10. Below it, the model is too sure.
Larger dots hold more pages.</p>
{_curve(evaluation.calibration)}</section>
</div>
<section><h2>Confusion matrix</h2>
<p>A row for each label, and a column for each best guess. Shading is the share of the row.</p>
{_matrix(evaluation)}</section>
<section><h2>Worst mistakes</h2>
{_mistakes(evaluation.mistakes)}</section>
</body>
</html>
"""


def _categories(evaluation: Evaluation) -> str:
    rows = (
        f'<th scope="row">{_text(name)}</th><td>{pages:,}</td><td>{precision:.2f}</td><td>{recall:.2f}</td>'
        f'<td>{f1:.2f}<span class="bar"><i style="width:{f1:.0%}"></i></span></td>'
        for name, pages, precision, recall, f1 in evaluation.categories
    )
    return _table("categories", ("Category", "Pages", "Precision", "Recall", "F1"), rows)


def _matrix(evaluation: Evaluation) -> str:
    pairs = confusion(evaluation.verdicts, evaluation.labels)
    labels = [category.category for category in evaluation.categories]
    others = {guess for _, guess in pairs}.difference(labels)
    columns = [*labels, *sorted(others, key=lambda guess: (guess is None, guess))]
    names = {guess: _text(shortened(guess or "(no guess)")) for guess in columns}

    def cell(label: str, guess: str | None, total: int) -> str:
        pages = pairs[label, guess]
        if not pages:
            return "<td></td>"
        return (
            f'<td class="{"right" if guess == label else "wrong"}" style="--share:{sqrt(pages / total):.2f}" '
            f'title="{names[label]} as {names[guess]}: {pages:,} of {total:,}">{pages:,}</td>'
        )

    rows = (
        f'<th scope="row">{names[label]}</th>' + "".join(cell(label, guess, pages) for guess in columns)
        for label, pages, *_ in evaluation.categories
    )
    return _table("matrix", ["", *(f"<span>{name}</span>" for name in names.values())], rows)


def _curve(bins: Sequence[CalibrationBin]) -> str:
    size, most = _PLOT_SIZE, max((band.pages for band in bins), default=1)
    grid = "".join(
        f'<path class="grid" d="M{at} 0V{size}M0 {at}H{size}"/>'
        f'<text x="{at}" y="{size + 20}" text-anchor="middle">{at / size:.1f}</text>'
        f'<text x="-10" y="{size - at + 4}" text-anchor="end">{at / size:.0%}</text>'
        for at in range(0, size + 1, size // 5)
    )
    points = [(round(band.score * size, 1), round((1 - band.accuracy) * size, 1)) for band in bins]
    dots = "".join(
        f'<circle cx="{x}" cy="{y}" r="{2.5 + 7 * sqrt(band.pages / most):.1f}"><title>'
        f"{counted(band.pages, 'page')}: score {band.score:.2f}, {band.accuracy:.0%} right</title></circle>"
        for band, (x, y) in zip(bins, points, strict=True)
    )
    return (
        f'<svg viewBox="-62 -14 {size + 78} {size + 60}" role="img" aria-label="Accuracy against score">'
        f'{grid}<path class="ideal" d="M0 {size}L{size} 0"/>'
        f'<polyline points="{" ".join(f"{x},{y}" for x, y in points)}"/>{dots}'
        f'<text x="{size / 2}" y="{size + 41}" text-anchor="middle">Score of the best guess</text>'
        f'<text transform="translate(-50 {size / 2}) rotate(-90)" text-anchor="middle">Right</text></svg>'
    )


def _mistakes(mistakes: Sequence[Mistake]) -> str:
    if not mistakes:
        return "<p>No guess was wrong.</p>"
    rows = (
        f'<td>{_page(mistake)}</td><td data-name="Label">{_text(mistake.label)}</td>'
        f'<td data-name="Best guess">{_text(mistake.category)}</td>'
        f'<td data-name="Score">{mistake.score:.2f}</td>'
        f'<td data-name="Words">{_text(", ".join(mistake.terms))}</td>'
        for mistake in mistakes
    )
    table = _table("mistakes", ("Page", "Label", "Best guess", "Score", "Words that decided"), rows)
    return f"<p>The wrong guesses with the highest scores. Check their labels too.</p>{table}"


def _page(mistake: Mistake) -> str:
    address = normalize_url(mistake.url)
    name = _text(shortened(address or mistake.url, 80))
    if address:
        name = f'<a href="{escape(address)}" rel="noreferrer">{name}</a>'
    return f"{_text(shortened(mistake.title, 80))}<small>{name}</small>"


def _table(name: str, header: Iterable[str], rows: Iterable[str]) -> str:
    """`header` and `rows` are markup."""
    head = "".join(f'<th scope="col">{cell}</th>' for cell in header)
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    table = f'<table class="{name}"><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table>'
    return f'<div class="scroll">{table}</div>'


def _text(text: str) -> str:
    return escape(printable(text))
