"""Reports and analyses in a notebook: the rows that the commands print, as tables."""

from entcoder.display import analysis as analyses
from entcoder.display import report as reports
from entcoder.display.page import Grid, Page
from entcoder.results import Analysis, Report


def report_page(report: Report) -> Page:
    title = [reports.sizes(report.input_bytes, report.output_bytes)]
    tables = (reports.terms(report), reports.parts(report)) if report.symbols else ()
    grids = (Grid(rows, "<>", headed=False) for rows in tables if rows)
    return Page(title, *grids)


def analysis_page(analysis: Analysis) -> Page:
    title = [analyses.headline(analysis)]
    if not analysis.symbols:
        return Page(title)
    return Page(
        title,
        Grid(analyses.rates(analysis), "<><", headed=False),
        Grid(analyses.structure(analysis), "<<", headed=False),
        analysis.verdict,
    )
