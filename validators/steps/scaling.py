"""Whether a command or program that saves one image as another leaves all of it, large enough to inspect."""

import re

SMALLEST_SIDE = 256  # a copy whose longer side is shorter shows too little
_MOST_SHRINKAGE = 5  # which leaves about that much of a grid
_SCALES = r"-(resize|scale|sample|thumbnail|geometry|Z|z|-resample\w+)"
_HARMLESS = r"-(quality|strip|filter|o|s|-out|-setProperty)"
_DOES_MORE = r"\b(crop|extract|paste|composite|blend|new|fit|point|filter|rotate|transpose|Image[A-Z]\w+|cv2)\b|:\w*\]"
_SIZE = r"\b(?:thumbnail|resize)\([(\[{ ]*(?:width: *)?(\d+)(?:, *(\d+))?"
_DIVISOR = r"(?:\breduce\(|\b(?:width|height|w|h|size\[[01]\]) *//? *)(\d+)"


def command_only_scales(args: list[str]) -> bool:
    """`args` are ImageMagick's or those of macOS's `sips`."""
    for option, value in zip(args, [*args[1:], ""], strict=True):
        if re.fullmatch(_SCALES, option):
            least = 100 / _MOST_SHRINKAGE if "%" in value else SMALLEST_SIDE
            if max(map(int, re.findall(r"\d{1,9}", value)), default=0) < least:
                return False
        elif option.startswith("-") and not re.fullmatch(_HARMLESS, option):
            return False
    return True


def program_only_scales(source: str) -> bool:
    sides = (max(float(width), float(height or 0)) for width, height in re.findall(_SIZE, source))
    divisors = map(float, re.findall(_DIVISOR, source))
    tiny = any(side < SMALLEST_SIDE for side in sides) or any(divisor > _MOST_SHRINKAGE for divisor in divisors)
    return not tiny and not re.search(_DOES_MORE, source)
