"""Everyday LaTeX as runs of text, with real subscripts and superscripts."""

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
