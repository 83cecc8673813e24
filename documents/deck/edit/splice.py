"""Changes the characters of paragraphs, and nothing else: what stays keeps its runs, and so its formatting."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from difflib import SequenceMatcher

from ..typography import equation_text, run_text
from ..xml import A, Element, drop, ensure, find, insert, new, remove

_TOKENS = r"(?s)[^\W\u2e80-\u9fff]+|."  # words; Chinese and Japanese go by the character
_ALIKE = 0.5
_MOST_COMPARISONS = 2500


def pieces(paragraph: Element) -> Iterator[tuple[Element, int, str]]:
    """Each run, break, field and equation, with its offset and its text."""
    offset = 0
    for child in list(paragraph):
        if child.tag in (A + "r", A + "fld"):
            text = "".join(map(run_text, child.iterchildren(A + "t")))
        elif not (text := "\v" if child.tag == A + "br" else equation_text(child)):
            continue
        yield child, offset, text
        offset += len(text)


def text_of(paragraph: Element) -> str:
    return "".join(text for _, _, text in pieces(paragraph))


def cut(paragraph: Element, offset: int) -> None:
    """Make a run end at `offset`."""
    for piece, start, text in pieces(paragraph):
        if start < offset < start + len(text) and piece.tag == A + "r":
            piece.addnext(_like(piece, text[offset - start :]))
            find(piece, "a:t").text = text[: offset - start]


def splice(paragraph: Element, start: int, end: int, text: str) -> None:
    """Put `text` in the place of some characters. It looks like the first of them, or like the one before."""
    found = list(pieces(paragraph))
    touched = [(piece, at, old) for piece, at, old in found if at < end and start < at + len(old)]
    if not touched:
        beside = [entry for entry in found if entry[1] <= start <= entry[1] + len(entry[2])]
        plain = [entry for entry in beside if entry[0].tag == A + "r"]
        touched = sorted(plain, key=lambda entry: _is_link(entry[0]))[:1]
        if not touched:
            run = _like(beside[0][0] if beside else find(paragraph, "a:endParaRPr"), "")
            if beside:
                (beside[0][0].addnext if start > beside[0][1] else beside[0][0].addprevious)(run)
            touched = [(run if beside else insert(paragraph, run), start, "")]
    for piece, at, old in touched:
        changed, text = old[: max(0, start - at)] + text + old[end - at :], ""
        for part in filter(None, re.split("(\v)", changed)):
            piece.addprevious(_like(piece, part))
        if not changed and not any(other is not piece for other, _, _ in pieces(paragraph)):
            _keep_look(paragraph, piece)
        remove([piece])


def rewrite(paragraph: Element, start: int, old: str, text: str) -> None:
    """Turn `old`, which is at `start`, into `text`, touching only the words that differ."""
    before, after = (re.findall(r"(?s)\w+|." if own.isascii() else _TOKENS, own) for own in (old, text))
    kept = _common_tokens(before, after)
    for (i, j), (next_i, next_j) in reversed(
        list(zip([(-1, -1), *kept], [*kept, (len(before), len(after))], strict=True))
    ):
        gone, come = before[i + 1 : next_i], after[j + 1 : next_j]
        lead = _shared_start(gone, come)
        trail = _shared_start(gone[lead:][::-1], come[lead:][::-1])
        if gone != come:
            at = start + len("".join(before[: i + 1 + lead]))
            size = len("".join(gone[lead : len(gone) - trail]))
            splice(paragraph, at, at + size, "".join(come[lead : len(come) - trail]))


def set_lines(body: Element, lines: Sequence[str]) -> dict[int, int]:
    """Give a text body these paragraphs. Returns where each old paragraph that is still there went."""
    old = body.findall(A + "p") or [insert(body, new("a:p"))]
    texts = [text_of(paragraph) for paragraph in old]
    sources = _pair(texts, lines)
    result, model = [], 0
    for index in range(len(lines)):
        model = sources.get(index, model)
        result.append(
            old[model] if index in sources else blank_like(old[model] if texts[model] else _written(old, model))
        )
    for paragraph, line in zip(result, lines, strict=True):
        if (current := text_of(paragraph)) != line:
            rewrite(paragraph, 0, current, line)
    if result != old:
        at = body.index(old[0])
        remove(old)
        body[at:at] = result
    return {source: index for index, source in sources.items()}


def blank_like(paragraph: Element) -> Element:
    """An empty paragraph in which text will look like most of this one, but not like a link."""
    blank = new("a:p", deepcopy(find(paragraph, "a:pPr")))
    longest = max(pieces(paragraph), key=lambda entry: (not _is_link(entry[0]), len(entry[2])), default=None)
    _keep_look(blank, longest[0] if longest else find(paragraph, "a:endParaRPr"))
    if longest and _is_link(longest[0]) and (look := find(blank, "a:endParaRPr")).attrib.pop("u", None):
        drop(look, "solidFill")
    return blank


def _is_link(piece: Element) -> bool:
    return find(piece, "a:rPr/a:hlinkClick") is not None


def _written(paragraphs: list[Element], index: int) -> Element:
    """The nearest paragraph with text, looking back first. Empty ones are often styled as spacers."""
    return next(filter(text_of, [*paragraphs[index::-1], *paragraphs[index:]]), paragraphs[index])


def _properties(model: Element, tag: str) -> Element:
    source = model if model is None or model.tag == A + "endParaRPr" else find(model, "a:rPr")
    if source is None:
        return None
    copy = deepcopy(source)
    copy.tag = A + tag
    return copy


def _like(model: Element, text: str) -> Element:
    properties = _properties(model, "rPr")
    return new("a:br", properties) if text == "\v" else new("a:r", properties, new("a:t", text))


def _keep_look(paragraph: Element, model: Element) -> None:
    if (properties := _properties(model, "endParaRPr")) is not None:
        drop(paragraph, "endParaRPr")
        paragraph.append(properties)
        drop(ensure(paragraph, "a:endParaRPr"), "hlinkClick hlinkMouseOver")


def _shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def _common_tokens(before: list[str], after: list[str]) -> list[tuple[int, int]]:
    """Pairs of words that stay. In a new sentence, a chance "the" is not one of them."""
    first, second = ([n for n, token in enumerate(tokens) if not token.isspace()] for tokens in (before, after))
    matcher = SequenceMatcher(None, [before[n] for n in first], [after[n] for n in second], len(first) > 2000)
    pairs = [(first[i + n], second[j + n]) for i, j, size in matcher.get_matching_blocks() for n in range(size)]
    return pairs if len(pairs) >= 0.3 * min(len(first), len(second)) else []


def _pair(old: Sequence[str], lines: Sequence[str]) -> dict[int, int]:
    """For each new line that continues an old one: the same text, else much the same, else the same place."""
    changes = SequenceMatcher(None, old, lines, autojunk=False).get_opcodes()
    sources = {j + n: i + n for tag, i, end, j, _ in changes if tag == "equal" for n in range(end - i)}
    spare = sorted(set(range(len(old))) - set(sources.values()))
    wanting = [j for j in range(len(lines)) if j not in sources]
    if len(spare) * len(wanting) <= _MOST_COMPARISONS:
        likeness = [
            (SequenceMatcher(None, old[i].split(), lines[j].split()).ratio(), i, j) for i in spare for j in wanting
        ]
        for score, i, j in sorted(likeness, key=lambda entry: (-entry[0], abs(entry[1] - entry[2]))):
            if score > _ALIKE and j not in sources and i in spare:
                sources[j] = i
                spare.remove(i)
    for _, first, last, start, end in changes:
        free = [i for i in range(first, last) if i in spare]
        needy = [j for j in range(start, end) if j not in sources]
        for empty in (False, True):
            rows = [j for j in needy if (not lines[j]) == empty]
            sources.update(zip(rows, [i for i in free if (not old[i]) == empty], strict=False))
    return sources
