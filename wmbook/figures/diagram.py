"""The latent model, as boxes and arrows."""

from wmbook.figures.style import INK, MUTED, STYLES, Plot


def latent_model() -> Plot:
    plot = Plot(
        "The filter folds observations and actions into a latent state. From the last filtered "
        "latent, the transition imagines further ones from actions alone. The reward head and "
        "the decoder read each imagined latent.",
        height=2.9,
    )
    (ax,) = plot.panels([""])
    ax.set(xlim=(-0.45, 4.5), ylim=(-1.3, 1.1))
    ax.axis("off")
    seen, dreamt = STYLES["learned"]["color"], STYLES["imagined"]["color"]

    def arrow(start: tuple[float, float], end: tuple[float, float], color: str, gap: int) -> None:
        look = {"arrowstyle": "-|>", "color": color, "lw": 1.6, "shrinkA": gap, "shrinkB": gap}
        ax.annotate("", end, start, arrowprops=look)

    def text(x: float, y: float, words: str, color: str = INK, size: int = 13) -> None:
        ax.text(x, y, words, ha="center", va="center", color=color, fontsize=size)

    for x, t in enumerate(range(-2, 3)):
        color = dreamt if t > 0 else seen
        ax.plot(x, 0, "o", markersize=34, color=color, markerfacecolor="white", markeredgewidth=2)
        text(x, 0, rf"$\bar h_{{{t}}}$" if t > 0 else rf"$h_{{{t}}}$")
        if x:
            arrow((x - 1, 0), (x, 0), color, 19)
            text(x - 0.5, 0.17, rf"$a_{{{t - 1}}}$")
        if t > 0:
            arrow((x, -0.2), (x, -0.9), color, 6)
            text(x, -1.05, rf"$\hat r_{{{t - 1}}},\ \hat o_{{{t}}}$")
            text(x - 0.5, -0.17, "transition", MUTED, 10)
        else:
            arrow((x, -0.9), (x, -0.2), color, 6)
            text(x, -1.05, rf"$o_{{{t}}}$")
    text(3.5, -0.62, "reward head\nand decoder", MUTED, 10)
    text(0.5, -0.62, "observations\ngo in", MUTED, 10)
    text(1, 0.9, "Filtering: the past, eyes open", seen)
    text(3.5, 0.9, "Imagining: the future, eyes shut", dreamt)
    return plot
