"""Mean lengths closing in on the entropy as blocks grow."""

import numpy as np
from matplotlib.figure import Figure

from entcoder.codes.constructions import CONSTRUCTIONS
from entcoder.codes.theorem import CodeComparison
from entcoder.display import exact
from entcoder.display.plots.canvas import BLUE, GREEN, GREY, ORANGE, RED, figure
from entcoder.results import Destination

# Fano's open squares leave Huffman's dots in view where the two agree.
_STYLES = {
    "huffman": {"color": BLUE, "marker": "o", "ms": 5.5, "lw": 2, "zorder": 4},
    "fano": {"color": GREEN, "marker": "s", "ms": 9, "mfc": "none", "lw": 1.2},
    "shannon": {"color": ORANGE, "marker": "^", "ms": 7, "lw": 1.2},
    "elias": {"color": RED, "marker": "D", "ms": 5, "lw": 1.2},
}
_MOST_IN_TITLE = 6


def draw(found: CodeComparison, path: Destination) -> Figure:
    entropy, blocks, source = found.lower_bound, found.blocks, found.source
    with figure(path, 8, 4.8) as drawing:
        axes = drawing.subplots()
        for name, means in found.mean_lengths.items():
            lengths = list(map(float, means.values()))
            axes.plot(blocks, lengths, label=CONSTRUCTIONS[name].title, **_STYLES[name])  # type: ignore[arg-type]
        sizes = np.array([*blocks, blocks[-1] + 1])
        axes.fill_between(sizes, entropy, entropy + 1 / sizes, color=BLUE, alpha=0.08, lw=0)
        axes.plot(sizes, entropy + 2 / sizes, ":", color=GREY, lw=1.2, label="H + 2/N")
        axes.plot(sizes, entropy + 1 / sizes, "--", color=GREY, lw=1.2, label="H + 1/N")
        axes.axhline(entropy, color="black", lw=1.2, label=f"entropy H = {entropy:.4f}")
        axes.set(xlim=(0.8, blocks[-1] + 0.3), ylim=(entropy - 0.12, entropy + 2.1))
        axes.set_xticks(blocks[:: len(blocks) // 21 + 1])
        axes.set_xlabel("symbols in a block, N", size=12)
        unit = "bits" if found.radix == 2 else f"digits of radix {found.radix}"
        axes.set_ylabel(f"mean length ({unit} per symbol)", size=12)
        axes.tick_params(labelsize=11)
        what = f"{len(source):,} symbols"
        if len(source) <= _MOST_IN_TITLE:
            shares = (exact.probability(weight, source) for weight in source.weights.tolist())
            what = f"p = ({', '.join(shares)})"
        axes.set_title(f"Longer blocks close in on the entropy\n{what}", size=13)
        axes.legend(loc="upper right", fontsize=11, ncols=2)
    return drawing
