"""The README's chart: seconds per epoch of the reference job."""

from pathlib import Path

NAMES = {
    "pith": "pith",
    "jax": "JAX",
    "torch-tuned": "PyTorch, tuned",
    "torch-plain": "PyTorch, plain",
    "torch-compile": "torch.compile",
}


def draw_chart(seconds: dict[int, dict[str, float]], isa: str, path: Path) -> None:
    """`seconds` is by thread count, then by trainer."""
    # Imported late: a large parent would show in the peak memory of the processes that it starts.
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.hashsalt": "pith", "font.size": 11})
    bars = max(map(len, seconds.values()))
    figure = Figure((8, 0.9 + 0.36 * bars), layout="constrained")
    panels = figure.subplots(1, len(seconds), sharex=True, sharey=True, squeeze=False)[0]
    order = sorted(first := next(iter(seconds.values())), key=lambda name: -first[name])
    for panel, (threads, times) in zip(panels, seconds.items(), strict=True):
        colours = ["#c2410c" if name == "pith" else "#a8b0bd" for name in order]
        drawn = panel.barh([NAMES[n] for n in order], [times[n] for n in order], color=colours)
        panel.bar_label(drawn, fmt="%.2f s", padding=4)
        panel.set_title(f"{threads} thread{'s' * (threads > 1)}", loc="left", fontsize=11)
        panel.set_xticks([])
        panel.margins(x=0.2)
        panel.tick_params(length=0)
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    title = f"Seconds per epoch on {isa.upper()}: a 784-400-20 VAE on MNIST"
    figure.suptitle(title, weight="bold", fontsize=12)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, metadata={"Date": None})
