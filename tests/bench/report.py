"""The benchmark's output, which is Markdown, and its chart."""

import statistics
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
START, END = "<!-- ./dev bench --write replaces what follows. -->", "<!-- It ends here. -->"

lines = []
speeds = {}  # of each contestant on each workload, as a multiple of NumPy's


def say(line=""):
    lines.append(line)
    print(line, flush=True)


def start_section(title):
    say(f"\n## {title}\n")


def add_row(*cells):
    say(f"| {' | '.join(cells)} |")


def start_table(first, *others):
    add_row(first, *others)
    add_row("---", *["---:"] * len(others))


def format_times(times):
    """The median in ms, and half the distance between the quartiles."""
    if times is None:
        return ""
    low, middle, high = statistics.quantiles(times, method="inclusive")
    return f"{1e3 * middle:.{int(middle < 0.1)}f} ±{50 * (high - low) / middle:.0f}%"


def draw_chart(path):
    import matplotlib.pyplot as plt  # noqa: PLC0415

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "vast"})
    figure, axes = plt.subplots(figsize=(8, 4.2), layout="constrained")
    for (name, own), marker in zip(speeds.items(), "x+^sDov<>", strict=False):
        axes.plot(list(own.values()), list(own), marker, label=name)
    axes.set(xscale="log", xlabel="Speed as a multiple of NumPy's")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def write_docs():
    page = DOCS / "performance.md"
    text = page.read_text()
    figures = "\n".join(lines).strip()
    page.write_text(f"{text.split(START)[0]}{START}\n\n{figures}\n\n{END}{text.split(END)[1]}")
    draw_chart(DOCS / "performance.svg")
