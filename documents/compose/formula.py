"""LaTeX as runs of text with real subscripts and superscripts, or as a picture where one line will not do."""

import re
import unicodedata
from collections.abc import Iterator

Piece = tuple[str, int]
"""Text, and whether it is raised (1), lowered (-1) or neither."""

_NAMES = """cdot times pm leq le geq ge neq approx sim propto infty sum prod int partial nabla in to rightarrow
leftarrow ldots dots cdots top mid odot otimes langle rangle lVert rVert forall exists cup cap subset ell div"""
_SYMBOLS: dict[str, str] = dict(zip(_NAMES.split(), "·×±≤≤≥≥≠≈∼∝∞∑∏∫∂∇∈→→←……⋯⊤|⊙⊗⟨⟩‖‖∀∃∪∩⊂ℓ÷", strict=True))
_SYMBOLS |= {",": " ", ";": " ", ":": " ", "!": "", "\\": "  ", "|": "‖", "quad": "  ", "qquad": "   "}
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "overline": "\u0304", "tilde": "\u0303", "dot": "\u0307", "vec": "\u20d7"}
_SILENT = re.compile(r"left|right|[bB]igg?[lr]?|text\w*|math\w+|operatorname|boldsymbol|displaystyle|limits|nonumber")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|(?<=[_^])-?[^\W_]+|.", re.DOTALL)
_DEEPEST = 20
_STACKED = re.compile(r"\\(?:[dt]?frac|sum|prod|int|sqrt|binom|lim|begin\{(?!equation)|\\)")
_NUMBERING = re.compile(r"\\(?:(?:label|tag)\{[^{}]*\}|(?:begin|end)\{equation\*?\}|nonumber)|(?<!\\)\$")
_LONGEST, _PIXELS_PER_POINT, _WIDEST = 1000, 2.5, 4000


def draw(formula: str, size: float) -> tuple[bytes, float, float] | None:
    """A PNG, with its width and height in points. None if it is better as text, or cannot be typeset."""
    defines = re.search(r"\\(?:def|let|(?:re)?new\w+|Declare\w+)\b", formula)
    if not _STACKED.search(formula) or defines or len(formula) > _LONGEST or re.search("[\u2e80-\uffff]", formula):
        return None
    import pymupdf
    from ziamath.config import config
    from ziamath.zmath import Latex

    source = re.sub(r"\{(?:align|eqnarray|gather|split)\*?\}", "{aligned}", _NUMBERING.sub("", formula))
    config.svg2 = False  # MuPDF does not draw the symbols of SVG 2
    try:
        with pymupdf.open(stream=Latex(source, size=size, margin=4).svg().encode(), filetype="svg") as drawing:
            page = drawing[0]
            zoom = min(_PIXELS_PER_POINT, _WIDEST / max(page.rect.width, page.rect.height))
            return page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom)).tobytes("png"), page.rect.width, page.rect.height
    except Exception:  # its parser has no one kind of error
        return None


def typeset(formula: str) -> list[Piece]:
    """A fraction becomes a/b. `d_model` and `10^18` need no braces. An unknown command keeps its name."""
    source = re.sub(r"\\(?:begin|end|label|tag)\{[^{}]*\}|(?<!\\)[&$]", "", formula)
    tokens, pieces = iter(_TOKEN.findall(source.strip())), []
    for token in tokens:
        for text, level in _atom(token, tokens, 0):
            if pieces and pieces[-1][1] == level:
                text = pieces.pop()[0] + text
            pieces.append((text, level))
    return [piece for piece in pieces if piece[0]]


def _atom(token: str, rest: Iterator[str], depth: int) -> list[Piece]:
    def argument() -> list[Piece]:
        return _atom(next((token for token in rest if token != " "), ""), rest, depth + 1)

    name = token.removeprefix("\\")
    if depth > _DEEPEST:
        return [(token, 0)]
    if token == "{":
        return [piece for inner in iter(lambda: next(rest, "}"), "}") for piece in _atom(inner, rest, depth + 1)]
    if token in ("^", "_"):
        return [(text, 1 if token == "^" else -1) for text, _ in argument()]
    if name == token:
        return [("−" if token == "-" else token, 0)]
    if name in ("frac", "dfrac", "tfrac"):
        return [*_bracketed(argument()), (" / ", 0), *_bracketed(argument())]
    if name == "sqrt":
        return [("√", 0), *_bracketed(argument())]
    if name in _ACCENTS:
        return [*argument(), (_ACCENTS[name], 0)]
    return [("" if _SILENT.fullmatch(name) else _SYMBOLS.get(name, _greek(name)), 0)]


def _bracketed(pieces: list[Piece]) -> list[Piece]:
    simple = re.fullmatch(r"√?(?:[\d.]+|\w)", "".join(text for text, level in pieces if not level).strip())
    return pieces if simple else [("(", 0), *pieces, (")", 0)]


def _greek(name: str) -> str:
    letter = name.removeprefix("var").upper().replace("LAMBDA", "LAMDA")
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name[:1].isupper() else 'SMALL'} LETTER {letter}")
    except KeyError:
        return name
