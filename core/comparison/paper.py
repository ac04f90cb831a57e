"""Each figure as PDF and each table as LaTeX and Markdown, with the method in its caption."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tectum.comparison.figures import Figure
from tectum.comparison.gallery import Entry
from tectum.comparison.ranking import Cell, Table
from tectum.report.charts import Chart, Intervals

WIDTH = 6.5  # inches: the text of a page
MOST_COLUMNS = 8  # pictures in a row
STYLE: Any = {
    "font.size": 8,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
}
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "-": "{-}",
    "↓": r"$\downarrow$",
    "\n": " ",
}


def write_paper(
    folder: Path,
    tables: Sequence[Table],
    figures: Sequence[Figure],
    examples: Sequence[Entry],
    setting: str,
) -> None:
    """`setting` says what was compared, on what. It ends each figure's caption."""
    import matplotlib

    folder.mkdir()
    for table in tables:
        _write(folder / f"{table.name}.tex", _latex_table(table))
        _write(folder / f"{table.name}.md", _markdown_table(table))
    captions = {figure.name: figure.caption for figure in figures}
    with matplotlib.rc_context(STYLE):
        for figure in figures:
            _save(_plot(figure.chart), folder / f"{figure.name}.pdf")
        if examples:
            captions["examples"] = (
                "The inputs on which the variants agree least. Truth is in green."
            )
            _save(_sheet(examples), folder / "examples.pdf")
    if captions:
        whole = {name: f"{caption} {setting}" for name, caption in captions.items()}
        _write(folder / "figures.tex", "\n".join(_latex_figure(*pair) for pair in whole.items()))
        links = (f"[{name}.pdf]({name}.pdf): {_markdown(text)}\n" for name, text in whole.items())
        _write(folder / "figures.md", "\n".join(links))


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", errors="replace")


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]$&~])", r"\\\1", " ".join(text.split()))


def _latex_table(table: Table) -> str:
    def cell(one: Cell) -> str:
        value = rf"\textbf{{{_latex(one.value)}}}" if one.mark == "*" else _latex(one.value)
        value += f"$^{{{one.mark}}}$" * bool(one.mark)
        return rf"\shortstack{{{value}\\{{\scriptsize {one.interval}}}}}" if one.interval else value

    rows = (" & ".join(map(cell, row)) + r" \\" for row in table.rows)
    lines = [
        r"% \usepackage{booktabs, graphicx}",
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{_latex(table.caption)}}}",
        rf"\label{{tab:{table.name}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'c' * (len(table.header) - 1)}}}",
        r"\toprule",
        " & ".join(map(_latex, table.header)) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _markdown_table(table: Table) -> str:
    def cell(one: Cell) -> str:
        return _markdown(one.value + one.mark) + f" ({one.interval})" * bool(one.interval)

    rows = [map(_markdown, table.header), ["---"] * len(table.header)]
    lines = [f"| {' | '.join(row)} |" for row in (*rows, *(map(cell, row) for row in table.rows))]
    return "\n".join([*lines, "", _markdown(table.caption), ""])


def _latex_figure(name: str, caption: str) -> str:
    lines = [
        r"\begin{figure}",
        r"\centering",
        rf"\includegraphics[width=\linewidth]{{{name}.pdf}}",
        rf"\caption{{{_latex(caption)}}}",
        rf"\label{{fig:{name}}}",
        r"\end{figure}",
    ]
    return "\n".join(lines) + "\n"


def _new(width: float, height: float) -> Any:
    from matplotlib.figure import Figure as Sheet

    return Sheet((width, height))


def _save(sheet: Any, path: Path) -> None:
    sheet.savefig(path, dpi=250, metadata={"CreationDate": None})


def _plot(chart: Chart | Intervals) -> Any:
    if isinstance(chart, Chart):
        sheet = _new(0.7 * WIDTH, 0.52 * WIDTH)
        _draw_chart(sheet.subplots(), chart)
        return sheet
    sheet = _new(WIDTH, 0.6 + 0.2 * len(chart.rows))
    axes = sheet.subplots()
    for place, row in enumerate(chart.rows):
        colour = "C0" if row.stressed else "grey"
        axes.plot([row.low, row.high], [place, place], color=colour)
        axes.plot(row.value, place, "o", color=colour, markersize=4)
    axes.set_yticks(range(len(chart.rows)), [row.label for row in chart.rows])
    axes.set(xlabel=chart.x_label, ylim=(len(chart.rows) - 0.5, -0.5))
    return sheet


def _draw_chart(axes: Any, chart: Chart) -> None:
    for start, end in chart.ranges:
        axes.axvspan(start, end, color="C2", alpha=0.2, linewidth=0)
    lines = []
    for name, points in chart.lines.items():
        x, y = np.transpose(points)
        if chart.dots:
            axes.plot(x, y, "o", color="C0", markersize=4)
            axes.annotate(name, points[0], (4, 2), textcoords="offset points")
        else:
            lines += axes.plot(x, y, linewidth=1)
    axes.set(xlabel="seconds" if chart.x_label == "time" else chart.x_label, ylabel=chart.y_label)
    if lines:
        axes.legend(lines, list(chart.lines), frameon=False, fontsize=7)


def _sheet(examples: Sequence[Entry]) -> Any:
    """A row for each input."""
    columns = min(MOST_COLUMNS, max(len(entry.pictures) for entry in examples)) or 1
    height = 1.3 if examples[0].chart else 0.8 * WIDTH / columns + 0.05
    sheet = _new(WIDTH, 0.3 + height * len(examples))
    rows = sheet.subplots(len(examples), columns, squeeze=False)
    for number, (row, entry) in enumerate(zip(rows, examples, strict=True)):
        if entry.chart:
            _draw_chart(row[0], entry.chart)
            continue
        for axes in row:
            axes.set_axis_off()
        for axes, (caption, pixels) in zip(row, entry.pictures, strict=False):
            axes.imshow(pixels)
            if not number:
                title = re.sub(r"([= ])", "\\1\n", caption.partition(": ")[0], count=2)
                axes.set_title(title if axes is not row[0] else "input", fontsize=5)
    return sheet
