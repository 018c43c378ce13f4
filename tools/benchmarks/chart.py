"""Draws the performance page's chart from the page's own rows. Not a suite."""

from __future__ import annotations

from matplotlib import pyplot  # type: ignore[import-not-found]  # only the docs' environment has it

from benchmarks.publish import DASH, PAGE, rows

GROUPS = {
    "The same calls as the official onnxruntime package": [
        ("A SmolLM2 token: `run`", "`run`"),
        ("MiniLM, batch 1", "`run`"),
        ("A Silero VAD frame: `run`", "`run`"),
        ("LightGBM, one row", "`run`"),
        ("A tiny model, steady shapes", "`run`"),
    ],
    "What devmem adds": [
        ("SmolLM2 int4 by stepper: a token after 1,900 others", "`run`"),
        ("SmolLM2 int4 by stepper: peak memory", "`run`"),
        ("Loading SmolLM2 from the model cache", "`onnxruntime`"),
        ("Memory of four SmolLM2 workers with the model cache", "`onnxruntime`"),
    ],
    "Where devmem is slower": [
        ("Start to first result, with numpy", "`onnxruntime`"),
        ("A tiny model, a new shape on every call", "`run`"),
        ("A scikit-learn text pipeline, one row", "`run`"),
        ("Loading SmolLM2 and filling the model cache", "`onnxruntime`"),
        ("1,000 strings of 2,000 characters", "`run`"),
    ],
    "Triton": [
        ("A request of 16 B", "`tritonserver`'s `infer`"),
        ("A request of 4 MiB", "gRPC on loopback"),
        ("4 MiB through a served function", "Python backend"),
        ("Served MiniLM, 32 requests at once", "Python backend"),
    ],
}
_LOWER, _HIGHER, _GREY = "#2f7bbf", "#e08a2e", "#59636e"
_TICKS = 0.1, 0.25, 0.5, 1, 2, 4


def main() -> None:
    figures = rows(PAGE.read_text("utf-8"))
    fonts = {"font.size": 9, "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"]}
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "devmem", **fonts})
    # The background is opaque, so that the chart reads the same in a dark theme.
    figure = pyplot.figure(figsize=(9.4, 6.2), facecolor="white")
    axes = figure.add_axes((0.57, 0.085, 0.36, 0.9), xscale="log")

    def write(x: float, y: float, text: str, **style: object) -> None:
        axes.text(x, y, text.replace("`", ""), transform=columns, va="center", **style)

    columns, y = axes.get_yaxis_transform(), 0.0
    write(-0.39, y, "Peer", weight="bold", color=_GREY)
    write(1.15, y, "Ratio", weight="bold", ha="right")
    for title, keys in GROUPS.items():
        write(-1.54, y, title, weight="bold")
        for work, peer in keys:
            y += 1
            shown, quartiles, _ = (it.strip("*") for it in figures[work, peer])
            ratio, low, high = map(float, [shown, *quartiles.split(DASH)])
            axes.barh(y, ratio - 1, 0.66, left=1, color=_LOWER if ratio < 1 else _HIGHER)
            axes.plot([low, high], [y, y], "|-", color="black", linewidth=0.8, markersize=4)
            write(-1.51, y, work)
            write(-0.39, y, peer, color=_GREY)
            write(1.15, y, shown, ha="right")
        y += 1.5
    axes.set(ylim=(y - 0.8, -0.5), yticks=[], axisbelow=True)
    axes.set_xticks(_TICKS, [f"{it}\N{MULTIPLICATION SIGN}" for it in _TICKS])
    axes.set_xlabel("devmem's cost over the peer's (lower is better)")
    axes.minorticks_off()
    axes.grid(axis="x", color="#e4e7eb")
    axes.axvline(1, color=_GREY, linewidth=0.8)
    axes.spines[["left", "right", "top"]].set_visible(False)
    figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
