"""Text that is hard to tell from what lies behind it, by the WCAG contrast ratio."""

from collections.abc import Iterator
from functools import lru_cache

from ..model import Run
from ..theme import linear
from .finding import Finding, Severity
from .paint import Color, behind, rgb
from .scene import Item, Scene, Text, merge

LOWEST, AIM = 3.0, 4.5  # WCAG's ratios for large text, which slides have, and for any text


def low_contrast(scene: Scene) -> Iterator[Finding]:
    for item in scene.items:
        if not item.texts or _letters_have(item, "ln/{*}solidFill"):
            continue
        faint = [(text, runs) for text in item.texts if (runs := _faint_runs(scene, text))]
        if not faint:
            continue
        ratio, run, ground = min((entry for _, runs in faint for entry in runs), key=lambda entry: entry[0])
        if item.is_furniture and ratio > 1.5:
            continue  # footers are muted on purpose
        is_headline = all(run.size * text.frame.font_scale >= 28 for text, runs in faint for _, run, _ in runs)
        severity: Severity = "high" if ratio < 1.5 else "medium" if ratio < (1.8 if is_headline else 2.4) else "low"
        if _letters_have(item, "effectLst/{*}outerShdw") or _letters_have(item, "effectLst/{*}glow"):
            severity = "low"
        changes = []
        for text, runs in faint:
            colors = {id(run): {"color": readable(run.color, ground)} for _, run, ground in runs}
            changes.append(text.restyle(lambda run, colors=colors: colors.get(id(run))))
        message = (
            f"{item.label} is {run.color} on {_hex(ground)}: a contrast of {ratio:.1f}, where {LOWEST:g} is needed"
        )
        safe = severity != "low" and not any(run.link for _, runs in faint for _, run, _ in runs)
        edit = scene.update(item.shape, **merge(changes))
        yield scene.finding(item, "low_contrast", severity, message, f"Use {readable(run.color, ground)}.", edit, safe)


def contrast(first: Color, second: Color) -> float:
    dark, light = sorted((_luminance(first), _luminance(second)))
    return (light + 0.05) / (dark + 0.05)


def readable(color: str, ground: Color) -> str:
    """The nearest shade or tint of `color` that reads well on `ground`."""
    pole = max((0, 255), key=lambda level: contrast((level,) * 3, ground))
    steps = (tuple(round(value + (pole - value) * step / 20) for value in rgb(color)) for step in range(21))
    return _hex(next((step for step in steps if contrast(step, ground) >= AIM), (pole,) * 3))


def _faint_runs(scene: Scene, text: Text) -> list[tuple[float, Run, Color]]:
    """The runs that are too faint over most of their paragraph. On a gradient, they must be so against every stop."""
    faint = []
    for paragraph in text.frame.paragraphs:
        lines = [line.box for line in text.layout.lines if line.paragraph is paragraph]
        points = [point for line in lines[:: len(lines) // 3 + 1] for point in text.points_of(line, most=3)]
        grounds = [behind(scene, text, point) for point in points]
        for run in paragraph.runs if grounds else ():
            if not any(map(str.isalnum, run.text)):
                continue
            options = [[rgb(run.highlight)]] if run.highlight else grounds
            ratios = sorted(max((contrast(rgb(run.color), c), c) for c in colors) for colors in options if colors)
            if len(ratios) > len(options) // 2 and (middle := ratios[len(options) // 2])[0] < LOWEST - 0.05:
                faint.append((middle[0], run, middle[1]))
    return faint


def _letters_have(item: Item, effect: str) -> bool:
    """An outline sets letters off from any ground, and a shadow or a glow helps."""
    return item.shape.element.find(".//{*}rPr/{*}" + effect) is not None


@lru_cache(maxsize=1024)
def _luminance(color: Color) -> float:
    red, green, blue = (linear(channel / 255) for channel in color)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _hex(color: Color) -> str:
    return "#" + bytes(map(round, color)).hex().upper()
