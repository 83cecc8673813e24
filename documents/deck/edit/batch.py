"""What the operations of one batch share: the deck, the files that they may open, and finding shapes."""

from collections.abc import Sequence
from pathlib import Path

from ....base.files import inside
from ..deck import Deck, Slide
from ..model import Shape
from ..read import by_id
from ..xml import MC, Element, P, number
from .schema import EditError, field, quote


class Batch:
    """With a `root`, paths are taken from it and may not leave it."""

    def __init__(self, deck: Deck, root: Path | None = None) -> None:
        self.deck, self.root = deck, root
        self._sources: dict[Path, Deck] = {}

    def path(self, name: str) -> Path:
        return inside(self.root, name) if self.root else Path(name)

    def source(self, name: str | None) -> Deck:
        """Another deck, or with no name the one being edited."""
        if not name:
            return self.deck
        with field("source"):
            if (path := self.path(name)) not in self._sources:
                self._sources[path] = Deck.open(path)
        return self._sources[path]

    def slide(self, number: int, name: str = "slide", source: str | None = None) -> Slide:
        deck = self.source(source)
        with field(name):
            return deck.slide(number)


def matching(shapes: Sequence[Shape], key: int | str) -> list[Shape]:
    """The shapes that an id, a name or a placeholder's role stands for."""
    known = by_id(shapes)
    if key in known:
        return [known[key]]
    return [shape for shape in shapes if shape.name == str(key)] or [
        shape for shape in shapes if shape.placeholder == key
    ]


def find_shape(slide: Slide, key: int | str, name: str = "id", shapes: Sequence[Shape] | None = None) -> Shape:
    shapes = slide.shapes() if shapes is None else shapes
    found = matching(shapes, key)
    if len(found) == 1:
        return found[0]
    options = [(label, shape) for label, shape in by_id(shapes).items() if not found or any(shape is s for s in found)]
    listing = ", ".join(
        f"{label} ({s.placeholder or s.kind} {quote(s.text[:20] or s.name)})" for label, s in options[:40]
    )
    problem = f"{len(found)} shapes" if found else "no shape"
    raise EditError(f"slide {slide.number} has {problem} {quote(key)}. Use one of: {listing or 'none'}", name)


def find_shapes(slide: Slide, keys: Sequence[int | str], least: int = 1) -> list[Shape]:
    """In the order given. A member is left out when its group is there too."""
    shapes = slide.shapes()
    found = {shape.element: shape for shape in (find_shape(slide, key, "ids", shapes) for key in keys)}
    result = [shape for element, shape in found.items() if not any(group in found for group in element.iterancestors())]
    if len(result) < least:
        raise EditError(f"give at least {least} shape{'s' * (least > 1)}", "ids")
    return result


def resolve(slide: Slide, element: Element) -> Shape:
    """A shape as it is now."""
    return next(shape for shape in slide.shapes() if shape.element is element)


def outermost(element: Element) -> Element:
    """A shape, or the wrapper that holds it and its fallback."""
    parent = element.getparent()
    return parent.getparent() if parent.tag in (MC + "Choice", MC + "Fallback") and len(parent) == 1 else element


def free_id(slide: Slide) -> int:
    used = {int(number(identity.get("id"))) for identity in slide.root.iter(P + "cNvPr")}
    following = max(used, default=1) + 1
    return following if following < 2**31 else min(set(range(2, len(used) + 3)) - used)


def append_shape(slide: Slide, element: Element) -> Element:
    """Put a shape in front of the others."""
    tree = slide.tree
    tree.insert(len(tree) - (tree[-1].tag == P + "extLst"), element)
    return element
