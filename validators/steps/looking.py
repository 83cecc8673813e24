"""Whether the image that reached the model is the one that the run kept."""

import base64
import io
import posixpath

from ...base.errors import InputError
from ...base.files import read_bytes
from ..evidence import Evidence
from ..protocol import Step
from .deeds import Deed, History
from .scaling import SMALLEST_SIDE
from .witness import images_sent

_MAX_BYTES, _MAX_PIXELS = 64 * 2**20, 80_000_000
_COMPARED_WIDTH, _MOST_DIFFERENCE = 96, 20
_MOST_CANDIDATES = 40


def judge_look(
    evidence: Evidence, history: History, step: Step, deeds: list[Deed], floor: int, previous: str
) -> tuple[Deed | None, str]:
    """The look that proves the step, or the best attempt and its flaw. Every sheet of a split image must be seen."""
    name = evidence.protocol.fill(step.file or "")
    try:
        sheets = evidence.sheets(f"workspace/{name}")
    except InputError as error:
        attempt = next((deed for deed in reversed(deeds) if deed.subject == history.path(name)), None)
        return attempt, f"there is no image to compare it with: {error}"
    best: tuple[Deed | None, str] = None, ""
    for sheet in sheets:
        path = history.path(posixpath.join(posixpath.dirname(name), sheet.name) if len(sheets) > 1 else name)
        kept, final = read_bytes(sheet, _MAX_BYTES), history.world.id(path)
        named = [deed for deed in reversed(deeds) if deed.subject == path or final in (deed.file_id, deed.copy_of)]
        others = [deed for deed in reversed(deeds) if deed.order > floor and not deed.flaw and deed not in named]
        attempts: list[tuple[Deed | None, str]] = []
        for deed in [*named, *others][:_MOST_CANDIDATES]:
            flaw = deed.flaw or (f"that was before {previous}" if deed.order < floor else "")
            flaw = flaw or "it came back only after the model's last words" * (0 < history.answer < deed.line)
            current = final in (deed.file_id, deed.copy_of)
            best = deed, flaw or _image_flaw(evidence, deed, kept, current=current, named=deed in named)
            if not best[1]:
                break
            attempts += [best] if deed in named else []
        else:
            return attempts[0] if attempts else (None, "")
    return best


def _image_flaw(evidence: Evidence, deed: Deed, kept: bytes, *, current: bool, named: bool) -> str:
    assert deed.result is not None
    call, image = deed.result.call, evidence.trace.reread(deed.result).image or ""
    try:
        seen = [base64.b64decode(image)] if image and "://" not in image[:40] else []
    except ValueError:
        return "its image is not valid base64"
    if evidence.record:
        if not (seen := images_sent(evidence, call.id, seen)):
            return "the gateway's record shows no image sent in answer to it, in a request that the model answered"
    elif not seen:
        deed.proof = "the path and the order, since the stream holds no image bytes"
        if call.arguments.get("region"):
            return "only a region of it was shown"
        if deed.raced:
            return "it was answered while the image was still being made again"
        return "" if current else "the image was made again afterwards, and not looked at"
    if kept in seen:
        deed.proof = "the image's bytes"
        return ""
    if named and not current:
        return "the image was made again afterwards, and not looked at"
    deed.proof = "the image's look, since it was shrunk"
    return "" if any(looks_the_same(data, kept) for data in seen) else "the model was shown a different or tiny image"


def looks_the_same(seen: bytes, kept: bytes) -> bool:
    """Whether `seen` is `kept`, scaled or compressed."""
    from PIL import Image, ImageChops

    def opened(data: bytes) -> Image.Image:
        return Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "WEBP", "GIF"))

    try:
        copy, original = opened(seen), opened(kept)
        if (
            max(copy.width * copy.height, original.width * original.height) > _MAX_PIXELS
            or max(copy.size) < min(SMALLEST_SIDE, max(original.size))
            or abs(copy.width * original.height / (copy.height * original.width) - 1) > 0.02
        ):
            return False
        size = _COMPARED_WIDTH, min(max(round(_COMPARED_WIDTH * original.height / original.width), 1), 2000)

        def small(image: Image.Image) -> Image.Image:
            drafted = image.draft("L", (size[0] * 4, size[1] * 4))
            return image.convert("L").resize(size, Image.Resampling.BILINEAR, drafted[1] if drafted else None)

        def matches(image: Image.Image) -> bool:
            return not any(ImageChops.difference(shown, small(image)).histogram()[_MOST_DIFFERENCE + 1 :])

        shrunk, shown = copy.size, small(copy)
        # Dropping pixels makes thin lines vanish or thicken, so such a copy is compared with one made the same way.
        return matches(original) or matches(opened(kept).resize(shrunk, Image.Resampling.NEAREST))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return False
