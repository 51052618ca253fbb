"""Matplotlib's figures, which leave the sandbox as pixels."""

from __future__ import annotations

import os
import struct
import sys
import zlib
from pathlib import Path
from typing import Any

from shared.sandbox_error import SandboxError
from shared.session import _GUEST_ADDITIONS
from shared.values import _KINDS, _Kind

# Runs inside. A figure counts as mutable, so it keeps its identity and is sent again if it changes.
_GUEST_ADDITIONS.append("""
def _figure_parts(figure):
    if figure.stale or "_picture" not in vars(figure):
        pixels = io.BytesIO()
        with sys.modules["matplotlib"].rc_context({"savefig.bbox": None}):
            figure.savefig(pixels, format="rgba", dpi=figure.dpi)
        figure._picture = [int(figure.bbox.width), float(figure.dpi), pixels.getvalue()]
        figure.stale = False
    return figure._picture

def _add_matplotlib():
    from matplotlib.figure import Figure
    _add_kind(Figure, "figure", _figure_parts, refill=True)

_LIBRARIES["matplotlib"] = _add_matplotlib
""")


class FigureImage:
    """The picture of a figure that stays in the sandbox. No file from inside is ever decoded."""

    def __init__(self, width: int, dpi: float, pixels: bytes) -> None:
        self.width, self.dpi, self.pixels = int(width), float(dpi), b"" + pixels  # RGBA, by rows
        self.height, rest = divmod(len(self.pixels), 4 * self.width)
        if rest or self.height < 1 or not 10 <= self.dpi <= 2400:
            raise ValueError("a figure's pixels do not fit its size")

    @property
    def png(self) -> bytes:
        row = 4 * self.width
        rows = [b"\0" + self.pixels[at : at + row] for at in range(0, len(self.pixels), row)]
        header = struct.pack(">IIBBBBB", self.width, self.height, 8, 6, 0, 0, 0)
        file = b"\x89PNG\r\n\x1a\n"
        for chunk in (b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(rows)), b"IEND"):
            file += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        return file

    def savefig(self, target: Any, *, format: str | None = None, **layout: object) -> None:
        """Write it as PNG, to a path or a file. It is already drawn, so `layout` has no effect."""
        is_path = isinstance(target, (str, os.PathLike))
        suffix = Path(target).suffix[1:] if is_path else ""
        if (format or suffix or "png").lower() != "png":
            raise SandboxError(
                "a figure leaves the sandbox as pixels, and can be saved only as PNG"
            )
        if is_path:
            Path(target if format or suffix else f"{os.fspath(target)}.png").write_bytes(self.png)
        else:
            target.write(self.png)

    def _repr_png_(self) -> bytes:
        return self.png

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # so that a host that looks for figures finds it
        return getattr(sys.modules.get("matplotlib.figure"), "Figure", FigureImage)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise SandboxError(f"a figure leaves the sandbox as pixels, so it has no `{name}`")

    def _add_to_pyplot(self) -> None:
        """Make it the current figure of a host that uses pyplot, as exec would have."""
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot is None:
            return
        figure = pyplot.gcf()
        if figure.axes:
            figure = pyplot.figure()
        figure.set_size_inches(min(self.width / self.dpi, 100), min(self.height / self.dpi, 100))
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        axes.imshow(memoryview(self.pixels).cast("B", (self.height, self.width, 4)))


def _refill_image(old: FigureImage, new: FigureImage) -> None:
    vars(old).update(vars(new))


_KINDS["figure"] = _Kind(FigureImage, "figure", None, lambda p: FigureImage(*p), _refill_image)
