import click

from classifier.training.recipe import Recipe
from skimhound.commands.batch_options import delay_option, format_option, list_options, sources_argument
from skimhound.commands.recipe_options import (
    check_dimensions,
    dimensions_option,
    idf_option,
    reduce_option,
    weighting_option,
)
from skimhound.output import counted, shortened, write_records, write_table
from skimhound.terminal import say
from storage.files.layout import Layout


@click.command()
@sources_argument
@click.option(
    "-k", "--clusters", "k", type=click.IntRange(min=2), metavar="N", required=True, help="How many."
)
@click.option("-o", "--output", metavar="FOLDER", help="A new folder, to get a sub-folder for each cluster.")
@format_option
@weighting_option
@idf_option
@reduce_option("mft")
@dimensions_option
@delay_option
@list_options
def cluster(
    sources: tuple[str, ...],
    k: int,
    output: str | None,
    output_format: str,
    weighting: str,
    idf: bool,
    reduce: str,
    dimensions: int | None,
    delay: float | None,
    layout: Layout,
) -> None:
    """Group pages that have no labels, and name each group by its words.

    Save the groups with -o FOLDER, rename its sub-folders to your categories, and give FOLDER to
    `train`. CSV and JSON Lines have a row for each page, with its cluster as the `label`.
    """
    from classifier.clustering.clusters import cluster_pages
    from skimhound.batch.clustered import check_new_folder, keeping_html, record_of, write_folder
    from skimhound.batch.pages import read_pages
    from skimhound.batch.problems import ProblemReport
    from storage.files.sources import read_sources

    check_dimensions(reduce, dimensions)
    recipe = Recipe(weighting, idf, reduction=reduce, dimensions=dimensions)
    rows = read_sources(sources, layout)
    if output is not None:
        check_new_folder(output)
    if output is not None or output_format == "jsonl":
        rows = map(keeping_html, rows)
    report = ProblemReport()
    found = list(read_pages(rows, report, delay))
    if not found:
        click.get_current_context().exit(report.exit_status)
    clusters = cluster_pages([page for _, page in found], k, recipe)

    if output is not None:
        write_folder(output, {item.name: [found[index] for index in item.members] for item in clusters})
    names = {index: item.name for item in clusters for index in item.members}
    if output_format == "table":
        lines = []
        for item in clusters:
            row, page = found[item.members[0]]
            example = shortened(page.title or row.url or page.text[:100])
            lines.append((item.name, len(item.members), ", ".join(item.words), example))
        write_table(("cluster", "pages", "words", "typical page"), lines)
    else:
        records = ({"label": names[index], **record_of(*found[index])} for index in sorted(names))
        write_records(records, ("label", "url", "title", "text"), output_format)

    if left_out := [row for index, (row, _) in enumerate(found) if index not in names]:
        say(f"Left out {counted(len(left_out), 'page')} with no words to compare, first {left_out[0].place}.")
    if output is not None:
        say(f'Rename the folders in "{output}", then run: skimhound train "{output}" -o my.model')
    elif output_format == "table":
        say("To train a model on these clusters, save them with -o FOLDER.")
    click.get_current_context().exit(report.exit_status)
