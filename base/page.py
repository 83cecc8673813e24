"""The one page template. Pages are self-contained, run no script, and escape all text."""

import base64
import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .files import write_atomic

if TYPE_CHECKING:
    from PIL.Image import Image as Picture


def write_page(output: Path, template: Path, **context: Any) -> Path:
    """Render `template`, which extends "page.html", to `output`. Its macros come from "parts.html"."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader([template.parent, Path(__file__).with_name("templates")])
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    write_atomic(output, jinja.get_template(template.name).render(context).encode(errors="replace"))
    return output


def image_url(data: "bytes | Picture", width: int = 800) -> str:
    """A picture as a data URL, at most `width` pixels wide."""
    from PIL import Image

    image = Image.open(io.BytesIO(data)) if isinstance(data, bytes) else data.copy()
    image.thumbnail((width, 4 * width))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=82)
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
