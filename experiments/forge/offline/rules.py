"""Read and rewrite the rules of a style file. A rule is a line such as "- Title size: 28 pt"."""

import re

from ..traits import TRAITS, Look, Value

UNSTATED: Look = {
    "slide shape": "16:9",
    "background colour": "#FFFFFF",
    "side margin": 36,
    "top margin": 30,
    "title colour": "#000000",
    "text colour": "#000000",
    "accent colour": "#4472C4",
    "highlight colour": "#ED7D31",
    "band colour": "#D9D9D9",
    "title font": "Calibri",
    "body font": "Calibri",
    "title size": 40,
    "body size": 18,
    "title wording": "topic",
    "title alignment": "center",
    "title case": "sentence",
    **{name: name in ("chart grid", "header fill") for name, trait in TRAITS.items() if trait.kind == "switch"},
}
"""What the executor does where the skill is silent."""

_RULE = re.compile(r"(?P<lead>\s*(?:[-*+]|\d+\.)?\s*[*_]*(?P<name>[A-Za-z ]{4,30})[*_]*\s*[:=][*_]*\s*)(?P<value>.*)")
_POINTS = {"in": 72, "inch": 72, "inches": 72, "cm": 72 / 2.54, "mm": 7.2 / 2.54, "px": 0.75}
_LENGTH = re.compile(
    r"([0-9]{1,4}(?:[.,][0-9]+)?)(?![0-9.,]*\s*(?:%|r?em\b))\s*((?:inch(?:es)?|in(?! \w)|[cm]m|px)\b)?"
)
_SPELLINGS = {"color": "colour", "labeling": "labelling", "centre": "center", "capitalized": "capitalised"}
_SWITCHES = {"yes": True, "on": True, "true": True, "no": False, "off": False, "false": False, "none": False}


def read_rules(text: str) -> Look:
    """Of two rules for one trait, the later holds."""
    rules = (_rule(line) for line in text.split("\n"))
    return {name: value for name, value in rules if value is not None}


def unreadable_rules(text: str) -> list[str]:
    """The list items, and the lines that name a trait, which hold no rule that can be followed."""
    lines = ((line.strip(), *_rule(line)) for line in text.split("\n"))
    return [line for line, name, value in lines if value is None and (name or line.startswith(("- ", "* ")))]


def write_rules(text: str, changes: Look) -> str:
    """Change each rule where it stands, and add any that is not stated yet."""
    lines, stated = text.rstrip("\n").split("\n"), set()
    for index, line in enumerate(lines):
        if (name := _rule(line)[0]) in changes and (match := _RULE.fullmatch(line)):
            lines[index] = match["lead"] + _show(changes[name])
            stated.add(name)
    if added := [f"- {name.capitalize()}: {_show(value)}" for name, value in changes.items() if name not in stated]:
        lines += added if _rule(lines[-1])[0] else ["", *added]
    return "\n".join(lines) + "\n"


def read_value(name: str, text: str) -> Value | None:
    trait, text = TRAITS[name], text.strip(" *_`\"'")
    words = re.findall(r"[\w:]+", _respell(text))
    match trait.kind:
        case "colour":
            from PIL import ImageColor

            text = re.sub(r"^(?=[0-9a-fA-F]{6}\b)", "#", text)  # as PowerPoint's own dialog may show it
            names = [*re.findall(r"#(?:[0-9a-fA-F]{3}){1,2}\b", text), *(w for w in words if w in ImageColor.colormap)]
            return "#" + bytes(ImageColor.getrgb(names[0])).hex().upper() if names else None
        case "length":
            if not (length := _LENGTH.match(text.lower())):
                return None
            points = round(float(length[1].replace(",", ".")) * _POINTS.get(length[2], 1), 1)
            return min(max(points, trait.span[0]), trait.span[1])
        case "font":
            return family[0].strip() if (family := re.match(r"\w[\w &-]{0,63}", text)) else None
        case "choice":
            return next((option for word in words for option in trait.options if word.startswith(option.lower())), None)
        case "switch":
            return _SWITCHES.get(words[0]) if words else None


def _rule(line: str) -> tuple[str, Value | None]:
    match = _RULE.fullmatch(" ".join(line.split()))
    name = _respell(match["name"]).strip() if match else ""
    return (name, read_value(name, match["value"])) if match and name in TRAITS else ("", None)


def _respell(text: str) -> str:
    return re.sub("|".join(_SPELLINGS), lambda word: _SPELLINGS[word[0]], text.lower())


def _show(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else f"{value:g} pt"
