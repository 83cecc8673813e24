"""From a paper's sentence to one that stands alone on a slide. Words are only ever removed, never added."""

import re
import unicodedata

from ..paper.labels import LABEL

_YEAR = r"(?:1[89]|20)\d\d[a-z]?"
_POINTER = r"(?:Sec(?:tion|t)?s?|Eq(?:uation|n)?s?|Appendix|Algorithm|Chapter|Theorem|Lemma|Refs?|Step|§)\.?\s*"
_ASIDES = re.compile(
    r"\s*\[\s*\d+(?:\s*[,;，~–−-]\s*\d+)*\s*\](?:\s*[,–-]\s*\[\d+\])*"  # [3], [4-6]
    rf"|\s*[(\[（][^()（）]*[A-Za-z.][,，]? {_YEAR}(?:[,;][^()]*)?[)\]）]"  # (Smith et al., 2014; Li, 2015)
    rf"|(?<=[a-z.]) \({_YEAR}(?:[,;] ?{_YEAR})*\)"  # Smith (2014)
    rf"|\s*[(（][^()（）]{{0,30}}(?:{LABEL.pattern}|(?i:{_POINTER})[\dIVA])[^()（）]{{0,40}}[)）]"  # (see Figure 2)
    r"|\s*\((?i:(?:left|right|top|bottom|middle|upper|lower|\d\w\w)(?: panel| row| column)?|above|below|see [^()]*)\)"
)
_PLAIN_LABEL = re.sub(r"\?P<\w+>", "?:", LABEL.pattern)
_SHOWN = r"(?:shown|seen|illustrated|depicted|described|presented|summari[sz]ed|reported|listed|noted|discussed)"
_PLACE = rf"(?:{_PLAIN_LABEL}[a-h]?|(?i:{_POINTER})[\dIVX][\d.]*)"
_SIGNPOSTS = re.compile(
    rf",? as (?:is |can be )?{_SHOWN} (?:in {_PLACE}|above|below|earlier)(?:,|(?=\.$))"
    rf"|, as {_PLACE} \w+s(?=\.$)"
    rf"|^(?:As (?:is |can be )?{_SHOWN} (?:in|from)|From|In) {_PLACE},|如{_PLAIN_LABEL}\s*所示[,，]?"
)
_OPENERS = re.compile(
    r"^(?:(?:however|moreover|furthermore|further|additionally|in addition|also|thus|therefore|hence|finally|lastly"
    r"|first(?:ly)?|second(?:ly)?|third(?:ly)?|next|then|indeed|in fact|overall|specifically|more specifically|in"
    r" particular|in general|in summary|in conclusion|in short|to summari[sz]e|consequently|as a result|as expected"
    r"|importantly|more importantly|interestingly|notably|clearly|similarly|likewise|nevertheless|nonetheless|yet|here"
    r"|meanwhile|recently|in contrast|by contrast|on the other hand|to this end|as such|besides|unfortunately|still"
    r"|as shown|as can be seen|afterwards|in practice|more generally|by analogy|to (?:address|overcome|solve) (?:this|these) \w+)"
    r"(?:,|(?= (?:we|the|this|these|one|it|our|an?) ))"
    r"|(?:from (?:the|these) results,? )?(?:we|one) (?:can )?(?:see|note) that,?"
    r"|(?:in|throughout) (?:this|the present|our) (?:paper|work|study|article|section|thesis|chapter|report),?"
    r"|here(?= we)|but|and|however|thus|hence|therefore|(?:note|notice|recall) that"
    r"|it (?:is (?:worth noting|important to note|clear)|should be noted|can be seen) that"
    rf"|(?-i:{_PLAIN_LABEL})[a-h]? (?:also |clearly )?(?:shows|demonstrates|indicates|illustrates|reveals) that)\s+"
    r"|^(?:然而|但是|因此|此外|另外|同时|首先|其次|最后|总之|可见|所以|例如|近年来|目前|于是|可以说|我们知道|特别是|还?值得一提的是|可以看[到出])[,，]?|^(?-i:[A-Z][\w -]{2,24}: (?=[A-Z]\w* ))|^[•·▪–-]\s+|^\(?\d\)\s*",
    re.IGNORECASE,
)
_DEBRIS = re.compile(
    rf"[\[\]{{}}|\\^_₋∗∈∑∏∫√∀∂∇←⊂⊆\ufffd\ue000-\uf8ff]|https?:|www\.|@|©|\bdoi\b|\bet al\b|\b(?i:{_POINTER})\(?[\dIVX]"
    r"|(?<![\d%])\(\s*(?:\d{1,2}|[a-h]|[ivx]+)\s*\)|\(\s*\)|[a-z]- (?!and|or|to)[a-z]|[a-z]{2}\.\d|\b[A-Za-z]{24,}"
    r"|\b(?:in|of|by|from|to|see|with|as|and|the|like)\s*[,.;](?:\s|$)|文献|式\s*[(（]|第\s*\d+\s*节|^\d+\.\d+\.|^.{0,2}来看"
    r"|(?<!\b[A-Za-z] )=|=(?! \d)|\s[!?]| [A-Z]\.$|\b(?i:section|file) [A-Z]\d?\b|^(\w{4,} \w+)(?: \w+)? (?:The|An?) (?i:\1)|[a-z] The [a-z]|^(?:Suppose|Note|Consider|See|Assume)\b"
    r"|(?i:\b(?:as follows|the following|(?:rest|remainder) of th|is organi[sz]ed|(?:this|next|previous|last) section"
    r"|(?:described|discussed|mentioned|shown|given|defined|see) (?:above|below|earlier|later)|the above|aforementioned|as (?:detailed|before)"
    r"|supplementa|appendix|in what follows|remains to specify|(?:from|of|by) (?:with|in|for)\b|acknowledg|we thank|the reader|best viewed|the (?:former|latter)))|如下|上述|本节|下面"
)
_DEPENDENT = re.compile(
    r"(?:(?:this|these|those|that|it|its|they|their|them|such|both|another|the other|the same|the second|the third"
    r"|others|otherwise|instead|so|or|for (?:example|instance)|in (?:this|that|these|both|such|other|the other)"
    r"|to do (?:so|this)|doing so|let|where|which|then|one is|each of these|all (?:of )?these|again|now|after (?:this|that|such)"
    r"|the (?:first|final|last|next) (?:is|of|one|method|step|assumption)|our (?:second|third|other))\b"
    r"(?! (?:paper|work|study|article|thesis)\b)|这|该|其|它|此|而|即|也|并)",
    re.IGNORECASE,
)
_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|can|cannot|could|may|might|must|will|would|should|does|do|did|we \w+"
    r"|(?:achiev|improv|reduc|increas|decreas|provid|produc|requir|enabl|generali[sz]|giv|mak|tak|us|remov|replac|comput"
    r"|combin|converg|continu|reli|vari|includ|indicat|sav|rais|halv|ris|captur|scal|preserv|introduc|propos"
    r"|assum|estimat|generat|determin|describ|operat|creat|involv|deriv|solv|handl|requir|caus|chang|serv|emerg|decid"
    r"|leav|mov|receiv|stor|updat|measur|separat|ignor|wast|preclud|simplifi|appli|surpass|establish|compar|declin)e[sd]"
    r"|(?:outperform|perform|show|yield|allow|consist|contain|remain|depend|lead|suggest|exceed|follow|employ|learn|fail"
    r"|offer|need|help|appear|tend|exhibit|grow|fall|drop|cut|beat|keep|hold|lower|predict|explain|affect|present"
    r"|send|add|find|work|run|select|map|connect|extend|represent|support|suffer|lack|limit|play|seem|stay|attend"
    r"|insert|exploit|adapt|adopt|prevent|detect|confirm|reveal|occur|exist|differ|account|spend|cost|turn|gain)(?:s|ed)"
    r"|outperform|achieve|require|allow|contain|remain|rely|provide|improve|reduce|perform|consist|become|becomes"
    r"|reaches|matches|assume|assumes|depend|suffer|fail|tend|make|give|take|show|yield|enable|exhibit|fell|rose|grew|led|gave|took|made|found)\b"
)
_CLAUSE_END = re.compile(
    r"[;:；：]\s*|\s[—–]\s|—|,? (?=such as |because |in order to |so that |so as to |thereby )"
    r"|, (?=which |where |while |whereas |with |including |especially |particularly |namely |i\.e\.|e\.g\.|as well as"
    r" |shown |illustrated |depicted |since |as |so |thus |and (?:we|the|it|is|are|thus|hence|therefore|can|has|have) |[a-z]{2,}ing (?!and |or ))"
)
_MEANS = re.compile(
    r",? (?=by [a-z]+ing |using |after |via |while [a-z]+ing |at a fraction |with respect to |and can )"
)
_DANGLING = re.compile(
    r"(?:ed|ly|\b(?:is|are|was|were|be|and|or|of|by|to|in|on|for|with|from|that|than|when|along|the|an?))$"
)
_NOUN_CITATION = re.compile(r"\b(?:in|of|by|from|to|see|with|as|and|like|than|follow(?:s|ing)?|unlike)\s+\[\d|^\[")
_PHRASE_END = re.compile(
    r"[;:；：]\s?(?!\d)|(?<=[a-z]{3})\. |, (?=after|along |and |in terms |[a-z]+ing )| \(|,? (?:for|with|using|when|where|that|which|under|from|on|in|as|without|corresponding) "
)
_REVERSAL = re.compile(r"\b(?:but|except|unless|only (?:if|when)|provided)\b")
_EMBEDDED = re.compile(r"(?<=\w)[ ,]+(?:that|which|who|where|whether|when|if|how|why|what|because|while)\b")
_RESUMES = re.compile(r"[,—] ?(?:is|are|was|were|has|have|can|does|do|will)\b")
_SUBORDINATE = re.compile(r"(?:although|though|while|whereas|since|because|if|when|as|given|once|unlike)\b", re.I)
_REPORTING = re.compile(
    r"^(?:it (?:is|was)|we|(?:our|the|these|experimental) (?:\w+ )?(?:results|experiments))(?: have| also| further| can)* "
    r"(?:shown?|showed|find|found|demonstrated?|observed?|see|conclude|confirm) that |^(?:实验)?结果表明[,，:：]?",
    re.IGNORECASE,
)
_PROPOSAL = re.compile(
    r"(?:An? [\w -]+ is|We(?: have)?) (?:propos|present|introduc|develop)\w* [\w ,-]{24,}?\w(?= that )"
)
_STOP = frozenset(
    "the and for that this with are was were from which have has had not but can our their its these those than then "
    "also been being into such each all any one two more most other some only both between over under when where while "
    "will would may might could should use used using uses based they them there here how what does very well however "
    "paper work show shown shows figure table section".split()
)
_HAN = "\u3400-\u9fff"


def length(text: str) -> int:
    """In Latin letters' widths: a Chinese character counts for two."""
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text if letter > "\u2e7f")


def tidy(sentence: str) -> str:
    """Without citations, pointers to other places in the paper, and words that tie it to the sentence before."""
    if _NOUN_CITATION.search(sentence):
        return sentence
    text = _SIGNPOSTS.sub("", _ASIDES.sub("", sentence)).strip()
    while (shorter := _OPENERS.sub("", text)) != text:
        text = shorter
    text = re.sub(
        r"(?<=\w), (?:however|therefore|in contrast|on the other hand),|(?<= are) however|(?<= is) however", "", text
    )
    if "not only" not in text:
        text = re.sub(r"(?<!but)(?<!and) also(?= )|(?<=^We) (?:then|now|further)(?= )", "", text)
    return _capital(re.sub(r"\s+([,.;:，。])", r"\1", " ".join(text.split())))


def is_clean(text: str) -> bool:
    """A whole sentence, with none of the debris that extraction leaves."""
    whole = re.match(rf"[^\W_]|[“\"]", text) and re.search(r"[.。．!][\"”)]?$", text)
    paired = text.count("(") == text.count(")") and text.count("“") == text.count("”")
    letters = sum(map(str.isalpha, text))
    symbols = len(re.findall(r"(?<![\w'’.-])[b-zB-HJ-Z\u0370-\u03ff](?![\w.-])", text))
    return bool(whole and paired and length(text) >= 30 and letters > 0.6 * len(text) and symbols < 2) and not (
        _DEBRIS.search(text)
    )


def is_dependent(text: str) -> bool:
    """It leans on the sentence before it: "This makes...", "They are..."."""
    return bool(_DEPENDENT.match(text))


def names_its_subject(text: str) -> bool:
    """ "This sequential nature precludes..." needs less of what came before it than "This precludes..."."""
    verb = _VERB.search(text)
    return bool(verb and re.fullmatch(r"(?:This|These|Such)(?: [\w-]+){2,4} ", text[: verb.start()]))


def has_verb(text: str) -> bool:
    """Whether the main clause has a verb that we know. A first word is not one: "Scaled attention"."""
    main = _EMBEDDED.split(text.lower())[0]
    return bool(main.startswith("we ") or _VERB.search(main, 1) or re.search(f"[{_HAN}]", text))


def shorten(sentence: str, most: int, boldly: bool = True) -> str | None:
    """The sentence, or its longest main clause within `most`, without its full stop. None if no cut is safe.

    `boldly` also drops asides in brackets and a closing phrase that says how: "by...", "using...".
    """
    text = sentence.rstrip(".。．")
    if length(text) <= most:
        return text
    text = re.sub(r" \((?![A-Z][\w-]*\))[^()]*\)", "", text) if boldly else text
    if length(text) <= most:
        return text
    for end in (*reversed(list(_CLAUSE_END.finditer(text))), *reversed(list(_MEANS.finditer(text)) * boldly)):
        head, tail = text[: end.start()], text[end.end() :]
        main = head.partition(", ")[2] if _SUBORDINATE.match(head) else head
        whole = has_verb(main) and head.count("(") == head.count(")") and not _REVERSAL.search(tail)
        *outer, last = _EMBEDDED.split(head)
        whole = whole and not _RESUMES.search(tail) and (not outer or bool(_VERB.search(last)))
        if end.re is _MEANS and (outer or _DANGLING.search(head) or head.endswith("ing")):
            continue
        if whole and 32 <= length(head) <= most:
            return head
    return None


def caption_title(caption: str, most: int) -> str | None:
    """A caption's first sentence, or as many of its first phrases as fit."""
    first = tidy(re.sub(r"^\(?[a-z]\)|\([a-z]\)", "", next(iter(sentences_of(caption)), ""))).rstrip(".。")
    first = first.capitalize() if first.isupper() else first
    phrases = [first, *(first[: end.start()] for end in reversed(list(_PHRASE_END.finditer(first))))]
    for phrase in phrases:
        sound = phrase.count("(") == phrase.count(")") and not LABEL.search(phrase) and "[" not in phrase
        sound = sound and not re.search(r"\w{3}\. |∗", phrase)
        if (
            sound
            and 4 <= length(phrase) <= most
            and (phrase is first or (length(phrase) > 24 and not _DANGLING.search(phrase)))
        ):
            return phrase
    return None


def headline(sentence: str, most: int) -> str | None:
    """The point of a sentence, short enough for a title."""
    title = shorten(_capital(_REPORTING.sub("", sentence)), most)
    if not title and (proposal := _PROPOSAL.match(sentence)) and length(proposal[0]) <= most:
        title = proposal[0]
    return title if title and has_verb(title) else None


def terms(text: str) -> list[str]:
    """Content words, roughly stemmed; pairs of characters in Chinese."""
    words = [word for word in re.findall(rf"[^\W\d_{_HAN}]{{3,}}", text.lower()) if word not in _STOP]
    return [word.removesuffix("s")[:7] for word in words] + re.findall(rf"(?=([{_HAN}]{{2}}))", text)


def sentences_of(caption: str) -> list[str]:
    return [
        part
        for part in re.split(r"(?<=[\w)%–][\w)%]\.)(?<!vs\.)(?<!al\.)(?<!Fig\.)\s+(?=[A-Z(])|(?<=。)", caption)
        if part
    ]


def _capital(text: str) -> str:
    """Names such as "k-means" and "mRNA" keep their case."""
    return text[0].upper() + text[1:] if re.match(r"(?:[a-z]{2,}|a)(?![A-Za-z\d])(?<!^a(?=-))", text) else text
