"""A slider over ready-drawn frames, which works in a page with no kernel."""

import base64
import html
import io
from collections.abc import Callable, Iterable
from typing import TypeVar

import ipywidgets
import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from PIL import Image

Value = TypeVar("Value")


def slider(
    draw: Callable[[Value], Figure],
    values: Iterable[Value],
    *,
    label: str,
    alt: Callable[[Value], str],
    caption: str,
    start: int = 0,
) -> ipywidgets.VBox:
    """Show `draw(value)` for the value that the reader picks.

    The slider has no readout, so each frame should name its value in its title.
    `alt(value)` describes a frame, `start` is the index of the first one shown,
    and the label and the caption are plain text.
    """
    frames = [_frame(draw(value), alt(value)) for value in values]
    if not 0 <= start < len(frames):
        raise ValueError(f"start is {start}, but there are {len(frames)} frames")
    stack = ipywidgets.Stack(
        frames, selected_index=start, layout={"justify_content": "center"}
    )
    handle = ipywidgets.IntSlider(
        start,
        min=0,
        max=len(frames) - 1,
        description=label,
        readout=False,
        style={"description_width": "initial"},
        layout={"width": "95%"},
    )
    ipywidgets.jslink((handle, "value"), (stack, "selected_index"))
    return ipywidgets.VBox(
        [handle, stack, ipywidgets.HTML(f"<p>{html.escape(caption)}</p>")]
    )


def _frame(figure: Figure, alt: str) -> ipywidgets.HTML:
    """Embed a figure. An HTML widget can carry alt text, and an Image widget cannot."""
    full, small = io.BytesIO(), io.BytesIO()
    figure.draw_without_rendering()  # axes of fixed aspect take two passes to lay out
    figure.savefig(full, format="png", pil_kwargs={"compress_level": 0})
    plt.close(figure)
    # A palette makes the page about a third of the size.
    picture = Image.open(full).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
    picture.save(small, format="png")
    source = "data:image/png;base64," + base64.b64encode(small.getvalue()).decode()
    style = "max-width:100%;display:block;margin:auto"
    return ipywidgets.HTML(
        f'<img src="{source}" alt="{html.escape(alt)}" style="{style}">'
    )
