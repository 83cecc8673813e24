"""A theme as one slide sees it: colours through the colour map, fonts, and the fills that styles refer to."""

import colorsys

from .model import NO_FILL, Fill, Line
from .package import Package
from .xml import EMU, FILLS, A, Element, R, attribute, find, local, number

FILL_TAGS = tuple(A + name for name in FILLS.split())
STANDARD_MAP = {"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2"}
_PLAIN = {"white": "FFFFFF", "black": "000000", "window": "FFFFFF", "lt1": "FFFFFF", "lt2": "FFFFFF"}


class Theme:
    def __init__(self, package: Package, part: str | None, color_map: dict[str, str]) -> None:
        self.package, self.part, self.color_map = package, part or "", color_map
        self._elements = find(package.xml(part), "a:themeElements") if part else None
        scheme = find(self._elements, "a:clrScheme")
        self._scheme = {} if scheme is None else {local(slot): _literal(slot[0]) for slot in scheme if len(slot)}

    def named(self, name: str) -> str:
        """The colour of `accent1`, `tx1` and the like."""
        slot = self.color_map.get(name, name)
        return "#" + (self._scheme.get(slot) or _PLAIN.get(slot, "000000"))

    def font(self, typeface: str) -> str:
        """`+mj-lt` and its like stand for the theme's fonts."""
        if typeface[:4] not in ("+mj-", "+mn-"):
            return typeface
        script = {"ea": "ea", "cs": "cs"}.get(typeface[4:], "latin")
        family = "major" if typeface[2] == "j" else "minor"
        found = attribute(self._elements, f"a:fontScheme/a:{family}Font/a:{script}", "typeface")
        return found or ("Arial" if script == "latin" else "")

    def color(self, holder: Element, stand_in: str | None = None) -> str | None:
        """The colour inside `holder`. `stand_in` is what a style's `phClr` means."""
        if holder is None or not len(holder):
            return None
        element = holder[0]
        if element.tag == A + "schemeClr":
            name = element.get("val", "")
            base = stand_in if name == "phClr" and stand_in else self.named(name)
        else:
            base = "#" + _literal(element)
        return _transform(base, element) if len(element) else base

    def fill(self, properties: Element, part: str, stand_in: str | None = None) -> Fill | None:
        """The fill among the children of `properties`, or None if it is left to inheritance."""
        element = None if properties is None else next(properties.iterchildren(*FILL_TAGS), None)
        return None if element is None else self._fill(element, part, stand_in)

    def referenced_fill(self, reference: Element) -> Fill | None:
        if reference is None:
            return None
        index = int(number(reference.get("idx")))
        styles = find(self._elements, "a:fmtScheme/a:bgFillStyleLst" if index > 1000 else "a:fmtScheme/a:fillStyleLst")
        if styles is None or not 0 < index % 1000 <= len(styles):
            return NO_FILL
        return self._fill(styles[index % 1000 - 1], self.part, self.color(reference))

    def line(self, outlines: list[Element], reference: Element) -> Line | None:
        """The line that `a:ln` elements, nearest first, and a style's reference add up to."""
        stand_in = None
        if reference is not None:
            styles, index = find(self._elements, "a:fmtScheme/a:lnStyleLst"), int(number(reference.get("idx")))
            if styles is not None and 0 < index <= len(styles):
                outlines, stand_in = [*outlines, styles[index - 1]], self.color(reference)
        for outline in outlines:
            if fill := self.fill(outline, "", stand_in):
                width = next((line.get("w") for line in outlines if line.get("w")), None)
                return Line(fill.colors[0], number(width, 9525) / EMU) if fill.colors else None
        return None

    def _fill(self, element: Element, part: str, stand_in: str | None) -> Fill | None:
        match local(element):
            case "solidFill":
                kind, holders = "solid", [element]
            case "gradFill":
                kind, holders = "gradient", sorted(element.iter(A + "gs"), key=lambda stop: number(stop.get("pos")))
            case "pattFill":
                kind, holders = "pattern", list(element)
            case "blipFill":
                blip = find(element, "a:blip")
                return Fill("picture", image=None if blip is None else self.package.target(part, blip.get(R + "embed")))
            case "grpFill":
                return None
            case _:
                return NO_FILL
        colors = tuple([color for holder in holders if (color := self.color(holder, stand_in))])
        if not colors:
            return NO_FILL
        alphas = [number(alpha.get("val")) / 1e5 for alpha in element.iter(A + "alpha")]
        return Fill(kind, colors, (sum(alphas) + len(colors) - len(alphas)) / len(colors), None)


def _literal(color: Element) -> str:
    """Six hexadecimal digits for a colour that does not depend on the theme."""
    value = color.get("val", "")
    match local(color):
        case "srgbClr":
            digits = value
        case "sysClr":
            digits = color.get("lastClr") or _PLAIN.get(value, "")
        case "prstClr":
            digits = _PLAIN.get(value) or _preset(value)
        case "scrgbClr":
            digits = _digits([_gamma(number(color.get(channel)) / 1e5) for channel in "rgb"])
        case "hslClr":
            hue, light, saturation = (number(color.get(name)) for name in ("hue", "lum", "sat"))
            digits = _digits(list(colorsys.hls_to_rgb(hue / 216e5, light / 1e5, saturation / 1e5)))
        case _:
            digits = ""
    return digits.upper() if len(digits) == 6 and not digits.strip("0123456789abcdefABCDEF") else "000000"


def _preset(name: str) -> str:
    from PIL import ImageColor

    for short, full in (("dk", "dark"), ("lt", "light"), ("med", "medium")):
        if name.startswith(short) and name[len(short) : len(short) + 1].isupper():
            name = full + name[len(short) :]
    return "{:02X}{:02X}{:02X}".format(*ImageColor.getrgb(name)) if name.lower() in ImageColor.colormap else ""


def _transform(color: str, changes: Element) -> str:
    rgb = [channel / 255 for channel in bytes.fromhex(color[1:])]
    for change in changes:
        name, amount = local(change), number(change.get("val")) / 1e5
        if name in ("tint", "shade"):  # these two mix light, not sRGB values
            rgb = [_gamma(linear(channel) * amount + (1 - amount) * (name == "tint")) for channel in rgb]
        elif name[:3] in ("hue", "lum", "sat"):
            hls, index = list(colorsys.rgb_to_hls(*rgb)), ("hue", "lum", "sat").index(name[:3])
            step = amount / 216 if index == 0 else amount
            hls[index] = {"Mod": hls[index] * amount, "Off": hls[index] + step}.get(name[3:], step)
            rgb = list(colorsys.hls_to_rgb(hls[0] % 1, _unit(hls[1]), _unit(hls[2])))
        elif name == "inv":
            rgb = [1 - channel for channel in rgb]
    return "#" + _digits(rgb)


def _unit(value: float) -> float:
    return min(1, max(0, value))


def linear(value: float) -> float:
    return value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4


def _gamma(value: float) -> float:
    return _unit(value * 12.92 if value <= 0.0031308 else 1.055 * value ** (1 / 2.4) - 0.055)


def _digits(rgb: list[float]) -> str:
    return bytes([round(_unit(channel) * 255) for channel in rgb]).hex().upper()
