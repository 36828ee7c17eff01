#!/usr/bin/env python3
"""Prints the rows of `inlay bench --json` files as Markdown, and plots them."""

import argparse
import json
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OURS = "#0b62a4"
PEER = "#c2570c"
GREY = "#777777"


@dataclass(frozen=True)
class Row:
    suite: str
    op: str
    type: str
    layout: str
    m: int
    n: int
    k: int
    batch: int
    backend: str
    ms: float
    peer: str | None
    peer_ms: float | None
    percent_of_copy: float | None
    error: float | None
    peer_error: float | None
    fault: str | None

    @property
    def shape(self) -> str:
        if self.op == "linear":
            return f"{self.n} x {self.k} x {self.m}"
        square = self.m == self.n == self.k or self.suite in ("solvers", "glass")
        return str(self.n) if square else f"{self.m} x {self.n} x {self.k}"

    @property
    def table(self) -> str:
        return self.suite + ("_latency" if self.op.endswith("_latency") else "")

    def teraflops(self, ms: float | None) -> float | None:
        """Only where the product fills the GPU by itself."""
        if ms is None or self.suite not in ("dense", "linear", "emulated"):
            return None
        return 2e-9 * self.m * self.n * self.k / ms

    @property
    def panel(self) -> str:
        return ", ".join(word for word in (self.op, self.type, self.layout) if word not in ("gemm", "nn"))

    @property
    def speedup(self) -> float | None:
        return None if self.peer_ms is None else self.peer_ms / self.ms

    @property
    def peer_percent_of_copy(self) -> float | None:
        if self.percent_of_copy is None or self.speedup is None:
            return None
        return self.percent_of_copy / self.speedup


def read_file(path: Path) -> tuple[str, list[Row]]:
    try:
        document = json.loads(path.read_text(encoding="utf-8"))
        rows = [Row(*(row[field.name] for field in fields(Row))) for row in document["rows"]]
        return document["device"], rows
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is not a file of `inlay bench --json`: {error!r}") from error


def read_files(paths: list[Path]) -> tuple[str, list[Row]]:
    """The rows and the devices they ran on. Of two rows for the same product, the later one stays."""
    devices: dict[str, None] = {}
    merged: dict[tuple[object, ...], Row] = {}
    for path in paths:
        device, rows = read_file(path)
        devices |= dict.fromkeys(device.split("; "))
        merged |= {(row.suite, row.op, row.type, row.layout, row.shape, row.batch): row for row in rows}
    for row in merged.values():
        if row.fault is not None:
            raise ValueError(
                f"{row.suite} {row.op} {row.type} at {row.shape} timed a wrong result: {row.fault}"
            )
    return "; ".join(devices), list(merged.values())


def grouped(rows: list[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def peer_name(rows: list[Row]) -> str:
    """cuBLASLt is a part of cuBLAS, and each row holds the better of the two."""
    return " or ".join(sorted({row.peer.removesuffix("Lt") for row in rows if row.peer})) or "Peer"


def duration(ms: float | None) -> str:
    if ms is None:
        return ""
    if ms < 0.9995:
        return f"{ms * 1e3:.3g} µs"
    return f"{ms:.3g} ms" if ms < 999.5 else f"{ms / 1e3:.2f} s"


def number(value: float | None, digits: int) -> str:
    return "" if value is None else f"{value:.{digits}f}"


def table(rows: list[Row]) -> str:
    """Leaves out the columns that are empty, and those that say only what is usual."""
    peer = peer_name(rows)
    layers = rows[0].suite == "linear"
    emulated = rows[0].suite == "emulated"

    def error(value: float | None) -> str:
        return f"{value:.1e}" if emulated and value is not None else ""

    columns: list[tuple[str, str, Callable[[Row], str], str]] = [
        ("Data" if emulated else "Operation", "---", lambda row: row.op, "linear" if layers else "gemm"),
        ("Type", "---", lambda row: row.type, ""),
        ("Layout", "---", lambda row: row.layout, "tn" if layers or emulated else "nn"),
        ("Rows x in x out" if layers else "Size", "--:", lambda row: row.shape, ""),
        ("Batch", "--:", lambda row: f"{row.batch:,}", "1"),
        ("Backend", "---", lambda row: row.backend, "cpu" if rows[0].suite == "host" else "inlay"),
        ("Inlay", "--:", lambda row: duration(row.ms), ""),
        (peer, "--:", lambda row: duration(row.peer_ms), ""),
        ("Speedup", "--:", lambda row: number(row.speedup, 2), ""),
        ("Inlay, TFLOP/s", "--:", lambda row: number(row.teraflops(row.ms), 0), ""),
        (f"{peer}, TFLOP/s", "--:", lambda row: number(row.teraflops(row.peer_ms), 0), ""),
        ("Inlay, error", "--:", lambda row: error(row.error), ""),
        (f"{peer}, error", "--:", lambda row: error(row.peer_error), ""),
        ("Inlay, % of copy", "--:", lambda row: number(row.percent_of_copy, 1), ""),
        (f"{peer}, % of copy", "--:", lambda row: number(row.peer_percent_of_copy, 1), ""),
    ]
    kept = []
    for heading, rule, cell, usual in columns:
        cells = [cell(row) for row in rows]
        if set(cells) != {usual}:
            kept.append([heading, rule, *cells])
    return "".join(f"| {' | '.join(line)} |\n" for line in zip(*kept, strict=True))


def draw_bandwidths(figure: "Figure", device: str, rows: list[Row]) -> None:
    panels = grouped(rows, lambda row: row.panel)
    sizes = sorted({row.n for row in rows})
    highest = max(max(row.percent_of_copy or 0, row.peer_percent_of_copy or 0) for row in rows)
    across = min(2 if len(panels) <= 8 else 4, len(panels))
    down = math.ceil(len(panels) / across)

    figure.set_size_inches(4.4 * across, 2.5 * down + 0.6)
    for index, (title, panel) in enumerate(panels.items()):
        panel.sort(key=lambda row: row.n)
        places = [sizes.index(row.n) for row in panel]
        ours = [row.percent_of_copy or math.nan for row in panel]
        theirs = [row.peer_percent_of_copy or math.nan for row in panel]
        axes = figure.add_subplot(down, across, index + 1)
        axes.axhline(100, color=GREY, linewidth=0.8, linestyle=":")
        axes.plot(places, ours, "o-", color=OURS, markersize=4, label="Inlay", zorder=3)
        axes.plot(places, theirs, "s--", color=PEER, markersize=3.5, linewidth=1.2, label=peer_name(rows))
        axes.set_title(title, loc="left", fontweight="bold")
        axes.set_xticks(range(len(sizes)), [str(size) for size in sizes])
        axes.set_yticks(range(0, 101, 25))
        axes.set(
            xlim=(-0.5, len(sizes) - 0.5), ylim=(0, max(100, highest) + 6), xlabel="n", ylabel="% of copy"
        )
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
    )
    figure.suptitle(f"Percent of copy bandwidth on {device}", parse_math=False)


def draw_errors(figure: "Figure", device: str, rows: list[Row]) -> None:
    """A panel for each type of input, with a point for each way to multiply it, at the best covered shape."""
    shape, rows = max(grouped(rows, lambda row: row.shape).items(), key=lambda group: len(group[1]))
    panels = grouped(rows, lambda row: "fp64" if row.type.startswith("fp64") else "fp32")
    figure.set_size_inches(4.4 * len(panels), 4)
    for index, (stored, panel) in enumerate(panels.items()):
        axes = figure.add_subplot(1, len(panels), index + 1)
        modes = [row for row in panel if not row.type.endswith("-bits")]
        emulated = [row for row in panel if row not in modes]
        for label, members, is_peer, marker, fill in [
            ("Inlay, by mantissa bits", emulated, False, "o", OURS),
            ("Inlay, by precision", modes, False, "o", "none"),
            (peer_name(rows), modes, True, "s", "none"),
        ]:
            colour = PEER if is_peer else OURS
            points = [
                (row.teraflops(row.peer_ms), row.peer_error)
                if is_peer
                else (row.teraflops(row.ms), row.error)
                for row in members
            ]
            speeds, errors = ([point[i] or math.nan for point in points] for i in (0, 1))
            axes.plot(speeds, errors, marker, color=colour, markerfacecolor=fill, label=label)
            labels: list[tuple[float, float, str]] = []
            for row, (speed, error) in zip(members, points, strict=True):
                if not speed or not error:
                    continue
                name = row.type.removeprefix(stored).removeprefix("-as").replace("-", " ").strip() or "native"
                # Modes that run one kernel share a label.
                same = [
                    x for x in labels if abs(speed / x[0] - 1) < 0.15 and abs(math.log(error / x[1])) < 0.4
                ]
                labels = [x for x in labels if x not in same]
                labels.append((speed, error, ", ".join([*(x[2] for x in same), name])))
            # fp32's 10 bits lie beside tf32 and fp16, so their label goes a line lower.
            offset = (0, 11 if is_peer else -22 if stored == "fp32" and members is emulated else -11)
            for speed, error, name in labels:
                axes.annotate(
                    name,
                    (speed, error),
                    offset,
                    textcoords="offset points",
                    ha="center",
                    va="center",
                    color=colour,
                )
        axes.set_title(f"{stored} inputs", loc="left", fontweight="bold")
        axes.set(yscale="log", xlabel="TFLOP/s", ylabel="Relative RMS error")
        axes.margins(0.12, 0.2)
        axes.set_xlim(left=0)
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    figure.suptitle(f"Error against speed at size {shape} on {device}", parse_math=False)


def plot(device: str, rows: list[Row], path: Path) -> None:
    # Imported here, so that the tables need only the standard library.
    import matplotlib
    from matplotlib.figure import Figure

    # Text stays text and ids get a fixed salt: the file is small, and the same on every run.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "inlay", "font.size": 9})
    matplotlib.rcParams.update(
        {"font.sans-serif": ["DejaVu Sans"], "xtick.bottom": False, "ytick.left": False}
    )
    figure = Figure(layout="constrained")
    if batches := [row for row in rows if row.percent_of_copy is not None and row.suite != "fusion"]:
        draw_bandwidths(figure, device, batches)
    elif products := [row for row in rows if (row.suite, row.op) == ("emulated", "normal")]:
        draw_errors(figure, device, products)
    else:
        raise ValueError("no row is of batched products, of solvers, or of emulation on normal data")
    figure.savefig(path, format="svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument(
        "--svg", type=Path, help="draw the plot into this file; needs matplotlib 3.7 or later"
    )
    arguments = parser.parse_args()
    try:
        device, rows = read_files(arguments.files)
        if arguments.svg:
            plot(device, rows, arguments.svg)
    except (OSError, ValueError, ImportError) as error:
        sys.exit(f"plot.py: {error}")
    print("\n".join(table(suite) for suite in grouped(rows, lambda row: row.table).values()), end="")


if __name__ == "__main__":
    main()
