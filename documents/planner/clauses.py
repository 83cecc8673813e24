"""Where a sentence can be cut, so that what is left is whole and still true."""

import re
from collections.abc import Iterator

from ..paper.labels import LABEL
from . import prose
from .grammar import EMBEDDED, VERB, has_verb, is_dependent, is_sentence, main_clause

_SHORTEST = 30
_CLAUSE_END = re.compile(
    r"[;:；：]\s*|\s[—–]\s|—|,? (?=such as |because |in order to |so that |so as to |thereby |due to |by virtue of )"
    r"|, (?=(?:which|where|while|whereas|with|including|especially|particularly|namely|shown|illustrated|depicted|since"
    r"|as|so|thus|much like|followed by|and (?:we|the|it|is|are|thus|hence|therefore|can|has|have)) |i\.e\.|e\.g\."
    r"|(?!assuming)[a-z]{2,}ing (?!and |or |\w+,))|，(?=并|从而|其中|即|也?是|同时|包括|例如)"
)
_MEANS = re.compile(
    r",? (?=by [a-z]+ing |using |via |(?:after|while) [a-z]+ing |with respect to |as well as |in addition to |unlike "
    r"|(?:as )?measured (?:by|using) |as opposed to )"
)
_SECOND_VERB = re.compile(r",? and (?:(?:thus|hence|therefore|then|[a-z]+ly) )?")
_SCOPE = re.compile(r",? (?=(?:on|across|at|in|for) (?:the|all|an?|both|each|every) (?!.*\bthan\b))")
_PHRASE_END = re.compile(
    r"[;:；：]\s?(?!\d)|(?<=[a-z]{3})\. |, (?=after|along |and |in terms |which |[a-z]+ing )| [({[]"
    r"|,? (?:as|at|corresponding|for|from|in|on|under|using|when|where|with|without) "
)
_OPEN = re.compile(
    r"\b(?:is|are|was|were|be|been|and|or|but|not|of|by|to|in|into|on|at|as|for|with|without|from|than|the|an?"
    r"|through|about|before|after|when|while|even|both|also|only|such|first|second|third|least|shows?|that|cf|part)$"
)
"""A last word that asks for more."""
_DANGLING = re.compile(
    rf"{_OPEN.pattern}|(?:ed|ly|ing|\b(?:(?:two|three|four|several) \w+|done|made|built|given|shown|found))$"
)
_ESSENTIAL = re.compile(
    r"\b(?:but|except|unless|however|only (?:if|when)|provided)\b|[,—] ?(?:is|are|was|were|has|have|can|it|we|they)\b"
    r"|但|却"
)
"""A tail that reverses its sentence, or holds its verb."""
_LEAD_IN = re.compile(
    r"(?:In (?:addition|contrast) to|In order to|Besides|(?:Moving )?[Bb]eyond|Apart from|As with|Unlike|Similar to"
    r"|When compared (?:to|with) (?:other|existing)|Building on"
    r"|(?:Motivated|Inspired) by|To (?!the\b|our\b)|Since|Because|Due to|As a result of|Although|Though"
    r"|While|Despite|Instead of|Rather than|By \w+ing)\b(?:[^,]|,(?= \w+,| and ))+, (?!and |or |which |such |e\.g)"
)
"""An opening that gives a reason, a purpose or a contrast. A condition or a scope is never dropped."""
_ASIDE = re.compile(
    r" \((?![A-Z][\w-]*\)|[^()]*\b(?:but|only|not|except|though|least)\b)[^()]*\)"
    r"|, (?:which|such as|including|e\.g\.,?|i\.e\.,?) [^,]+,(?= (?:is|are|was|were|has|have|can)\b)|—[^—]+—(?= ?\w)"
)
_PROPOSAL = re.compile(
    r"(?:An? [\w -]+ is|We(?: have)?|(?:This|Our) \w+|[A-Z]\w*[A-Z]\w*) (?:propos|present|introduc|develop|provid"
    r"|offer)\w* "
)
_DETAIL = re.compile(
    r",? (?=that |which |based on |designed to |to (?!the\b|an?\b|\w+ing\b)|for \w+ing |with |by |via )"
)
"""After "we propose X", whatever says more about X."""
_HANDOVER = re.compile(
    r",?(?P<copula> (?:is|are|was|were|can be|may be)(?: then)?)?"
    r"(?: (?:defined|given|expressed|written|calculated|computed))?"
    r" (?:as follows|as|by|using|via|according to(?: the \w+)?|of the form)$"
)
_AWAITS = re.compile(r"\b(?:obtain|have|get|form|becomes?|gives?|yields?|reads?|equals?|satisf\w+|define|write)$")
_JOINT = re.compile(
    r"(?:,? and (?:(?:our|the) results |we )?(?:show|find|found|have shown)|, (?:which shows|showing)) that "
    r"|, showing (?=(?:the|our) )|(?:, and|, whereas|;) (?=(?:the|our|we) )"
)
_SCOPED = re.compile(r"(?i)^(?:for|on|in|with|at|under)\b|\b(?:if|when\w*|unless|assum\w+|suppos\w+|whether|that)\b|:")
"""What follows may hold only under it."""
_NAMED = re.compile(r"\(?\b(?P<subject>[a-z]*[A-Z][\w-]*[A-Z]\w*)\)?,? (?:which|that) (?=can |[a-z]+s )")
_ALSO = re.compile(r"^(?P<subject>We) [^;:]+?,? and (?=(?:show|prove|find|derive|obtain|achieve|establish) )")
_PANEL = re.compile(r"^(?:\(?[a-z]\)(?:[-–]\([a-z]\))?|(?:Left|Top|Upper)(?: panel)?:) ?")
_NOT_A_TITLE = re.compile(rf"\bet al\b|\w{{3}}\. |[∗[{{^_\ufffd]|{LABEL.pattern}")


def shorten(sentence: str, most: int, boldly: bool = True) -> str | None:
    """The sentence, or its longest main clause within `most`, without its full stop. None if no cut is safe.

    `boldly` also drops a second predicate, and a closing phrase that says how: "by...", "using...".
    """
    text = sentence.rstrip(".。．")
    if prose.length(text) <= most:
        return text
    forms = [_ASIDE.sub(lambda aside: " " * aside[0].startswith("—"), text)]
    lead_in = _LEAD_IN.match(forms[0])
    if lead_in and _can_open(rest := forms[0][lead_in.end() :]):
        forms.append(prose.capital(rest))
    for bold in (False, True)[: 1 + boldly]:
        heads = (head for form in forms for head in (form, *_heads(form, bold)))
        if fitting := [head for head in heads if _SHORTEST < prose.length(head) <= most]:
            return max(fitting, key=lambda head: len(head) - 60 * bool(_LEAD_IN.match(head)))
    return None


def _can_open(rest: str) -> bool:
    verb = VERB.search(rest)
    leans = is_dependent(rest) or re.search(r"\b(?:it|its|they|their|them)\b", rest)
    return bool(verb and (verb.start() or rest.startswith("we ")) and has_verb(rest) and not leans)


def _heads(text: str, boldly: bool) -> Iterator[str]:
    """Each start of the sentence that can stand alone."""
    cuts = [(_CLAUSE_END, _ends_clause)]
    if boldly:
        cuts = [(_MEANS, _ends_phrase), (_SECOND_VERB, _ends_predicate), (_DETAIL, _ends_proposal)]
    for pattern, is_safe in cuts:
        for end in pattern.finditer(text):
            head, rest = text[: end.start()], text[end.start() :]
            whole = pattern is _DETAIL or not _ESSENTIAL.search(text, end.end())
            if whole and not _splits_list(head, rest) and is_safe(head, rest) and _stands_alone(head):
                yield head


def _splits_list(head: str, rest: str) -> bool:
    """ "A, B" is no whole of "A, B, and C". The comma after an opening phrase is not a list's."""
    before, comma, item = head.rpartition(", ")
    opening = not VERB.search(before) and VERB.search(item)
    return bool(re.match(",? and ", rest) and comma and not opening and len(item.split()) < 8 and " and " not in item)


def _ends_clause(head: str, rest: str) -> bool:
    in_list = rest.startswith(", and the") and not VERB.search(rest)
    reason = re.match(" (?:because|due to) ", rest) and not head.endswith("ed")
    return not in_list and not (_OPEN if rest.startswith(",") or reason else _DANGLING).search(head)


def _ends_phrase(head: str, _: str) -> bool:
    return not EMBEDDED.search(head) and not _DANGLING.search(head)


def _ends_predicate(head: str, rest: str) -> bool:
    second = _SECOND_VERB.sub("", rest, count=1)
    shared = re.search(r"\b(?:both|if|when|whether|first)\b|(?:ed|ly)$", head) or _OPEN.search(head)
    return bool(VERB.match(second) or second.startswith("able to")) and not shared


def _ends_proposal(head: str, _: str) -> bool:
    verb = _PROPOSAL.match(head)
    simple = not EMBEDDED.search(head) and not _OPEN.search(head) and not re.search(r"(?:ed|ly|\bway|\bhow)$", head)
    return bool(verb and simple and len(head[verb.end() :].partition(" (")[0].split()) > 3)


def _stands_alone(head: str) -> bool:
    """Its main clause and its last clause both have their verbs, and no list or comparison is left open."""
    *earlier, last = EMBEDDED.split(re.sub("[;:] ", " that ", head))
    unfinished = re.search(r"\b(?:first,|not only|either|on the one hand)|(?<!such )\bas \w+$", head)
    unfinished = unfinished or re.search(r"\bthat,? (?:while|although|if|since|because|when)\b[^,]*$", head)
    has_main = main_clause(head) != head or not re.match(r"(?:Although|While|Since|Because|If|When|As)\b", head)
    closed = head.count("(") == head.count(")") and head.count("“") == head.count("”") and not unfinished
    return has_verb(head) and has_main and closed and (not earlier or bool(VERB.search(last)))


def sequels(sentence: str, start: int) -> Iterator[str]:
    """What a sentence says after `start`, as sentences: "APM can..." from "We propose APM, which can..."."""
    proposes = _PROPOSAL.match(sentence)
    for pattern in (_JOINT, _ALSO, _NAMED)[: 2 + bool(proposes)]:
        for joint in (joint for joint in pattern.finditer(sentence) if joint.end() > start):
            head, rest = sentence[: joint.start()], sentence[joint.end() :]
            if subject := joint.groupdict().get("subject"):
                own = pattern is _ALSO or joint[0][0] == "(" or (proposes and proposes.end() == joint.start())
                yield from [f"{subject} {rest}"] if own else []
            elif not _SCOPED.search(head) and not _splits_list(head, joint[0]) and _can_open(rest):
                yield prose.capital(rest)


def headline(sentence: str, most: int, shown: bool = False) -> str | None:
    """The point of a sentence, short enough for a title. Where it holds can go too, if that is `shown` below it."""
    title = shorten(sentence, most)
    if not title and shown:
        title = max((head for head in _unscoped(sentence) if prose.length(head) <= most), key=len, default=None)
    return title if title and is_sentence(title + sentence[-1:]) else None


def _unscoped(sentence: str) -> Iterator[str]:
    if (opening := re.match(r"(?:Across|On|In) [^,]+, (?:for [^,]+? )?(?=our |we )", sentence)) and _can_open(
        sentence[opening.end() :]
    ):
        yield prose.capital(sentence[opening.end() :].rstrip("."))
    for end in _SCOPE.finditer(sentence):
        head, verb = sentence[: end.start()], VERB.search(sentence, 0, end.start())
        simple = not EMBEDDED.search(head) and not re.search(r"\b(?:not|no|but|both|between|from)\b|[(,;:]", head)
        if verb and simple and len(head[verb.end() :].split()) > 3 and not _DANGLING.search(head):
            yield from [] if _ESSENTIAL.search(sentence, end.end()) else [head]


def introduced(lead_in: str) -> tuple[str, bool]:
    """The words before an equation, less those that hand over to it; and whether they are a clause, not a name."""
    text = lead_in.rstrip(":：, ")
    if handover := _HANDOVER.search(text):
        text = text[: handover.start()]
    elif _DANGLING.search(text) or _AWAITS.search(text):
        return "", False
    return prose.tidy(text).rstrip("."), has_verb(text) and not (handover and handover["copula"])


def caption_title(caption: str, most: int) -> str | None:
    """A caption's first sentence, or as much of its start as fits and is whole."""
    first, panels = _PANEL.subn("", next(iter(prose.sentences_of(caption)), ""))
    first = prose.tidy(re.sub(r"(?<! and) \([a-z]\)", ",", first) if panels else first)
    first = re.sub(r",,+", ",", re.sub(r" \([a-z]\)|,? cf\b.*| (?:from|of|by) ?\.$", "", first)).rstrip(".。")
    first = first.capitalize() if first.isupper() and first.isascii() and " " in first else first.replace(" - ", " – ")
    bare = _ASIDE.sub("", first)
    for title in filter(None, (first, bare, shorten(first, most), *reversed(list(_phrases(bare))))):
        if title.count("(") == title.count(")") and is_fit_title(title) and 4 <= prose.length(title) <= most:
            return title
    return None


def _phrases(name: str) -> Iterator[str]:
    """Each start of a long name that is itself a name."""
    for end in _PHRASE_END.finditer(name):
        head = name[: end.start()]
        torn = (
            has_verb(head) or EMBEDDED.search(head) or _DANGLING.search(head) or _splits_list(head, name[end.start() :])
        )
        if prose.length(head) > 24 and not torn:
            yield head


def is_fit_title(text: str) -> bool:
    return not _NOT_A_TITLE.search(text)
