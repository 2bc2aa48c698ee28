"""The benchmark's output, which is Markdown, and its charts."""

import re
import statistics
import sys
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
START, END = "<!-- ./dev bench --write replaces what follows. -->", "<!-- It ends here. -->"

lines = []
wrong_results = []
charts = {}  # from the name of a file to a function that draws on matplotlib's axes


def say(line=""):
    lines.append(line)
    print(line, flush=True)


def require(is_right, what):
    """A time means nothing if the result is wrong, so such a run fails and writes no page."""
    if not is_right:
        wrong_results.append(what)
        print(f"The result is wrong: {what}", file=sys.stderr)


def add_row(*cells):
    say(f"| {' | '.join(cells)} |")


def start_table(first, *others):
    if lines[-1].startswith(("|", "-")):
        say()
    add_row(first, *others)
    add_row("---", *["---:"] * len(others))


def format_ms(seconds):
    return f"{1e3 * seconds:.{int(seconds < 0.1)}f}"


def format_times(times):
    """The median in ms, and half the distance between the quartiles."""
    if times is None:
        return ""
    low, middle, high = statistics.quantiles(times, method="inclusive")
    return f"{format_ms(middle)} ±{50 * (high - low) / middle:.0f}%"


def summarize(comparisons):
    """Takes a dict from a title to the speed on each piece of work."""
    start_table("Speed", "Geometric mean", "Lowest")
    for title, speeds in comparisons.items():
        mean, worst = statistics.geometric_mean(speeds.values()), min(speeds, key=speeds.get)
        add_row(title, f"{mean:.2f}", f"{speeds[worst]:.2f}, {worst}")


def _draw(name, draw):
    import matplotlib.pyplot as plt  # noqa: PLC0415

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "vast"})
    figure, axes = plt.subplots(figsize=(8, 4.2), layout="constrained")
    draw(axes)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    figure.savefig(DOCS / name, metadata={"Date": None, "Creator": None})


def _split_sections(text):
    """The key of what comes before the first section is an empty title."""
    opening, *rest = re.split(r"^## (.*)\n", text, flags=re.MULTILINE)
    return {"": opening, **dict(zip(rest[::2], rest[1::2], strict=True))}


def write_docs(titles):
    """Replaces the sections that have run, and keeps the others that `titles` lists."""
    page = DOCS / "performance.md"
    before, old, after = re.split(f"{re.escape(START)}|{re.escape(END)}", page.read_text())
    sections = _split_sections(old) | _split_sections("\n".join(lines))
    figures = [sections[""].strip()]
    figures += [f"## {title}\n\n{sections[title].strip()}" for title in titles if title in sections]
    page.write_text("\n\n".join([before + START, *figures, END + after]))
    for name, draw in charts.items():
        _draw(name, draw)
