"""What can go from a paper's sentence, and what makes one unfit to quote, in English and Chinese."""

import re

from ..paper.labels import LABEL
from .grammar import SELF

_LABEL = re.sub(r"\?P<\w+>", "?:", LABEL.pattern)
_YEAR = r"(?:1[89]|20)\d\d[a-z]?"
_PART = (
    r"(?i:(?:Sec(?:tion|t)?s?|Eq(?:uation|n)?s?|Appendix|Alg(?:orithm)?|Chapter|Theorem|Lemma|Proposition|Corollar(?:y"
    r"|ies)"
    r"|Definition|Remark|Assumption|Protocol|Claim|Refs?|Step|§)s?\.?\s*)"
)
_PLACE = rf"(?:{_LABEL}[a-h]?|{_PART}[\dIVX][\d.]*)"
_SHOWN = r"(?:shown|seen|illustrated|depicted|described|presented|summari[sz]ed|reported|listed|noted|discussed)"
_RAISED = "[⁰¹²³⁴-⁹]"

# What can go from a sentence without changing what it says.
ASIDES = re.compile(
    r"\s*\[\s*\d+(?:\s*[,;，~–−-]\s*\d+)*\s*\](?:\s*[,–-]\s*\[\d+\])*"  # [3], [4-6]
    rf"|\s*[(\[（][^()（）]*[A-Za-z.][,，]? {_YEAR}(?:[,;][^()]*)?[)\]）]"  # (Smith et al., 2014; Li, 2015)
    rf"|(?<=[a-z.]) \({_YEAR}(?:[,;] ?{_YEAR})*\)"  # Smith (2014)
    rf"|(?:(?<=[a-z]{{4}})|(?<=[a-z][.,])){_RAISED}+(?:[,⁻–]{_RAISED}+)*"  # a raised citation or footnote mark
    rf"|\s*[(（][^()（）]{{0,30}}(?:{_LABEL}|{_PART}[\dIVA])[^()（）]{{0,40}}[)）]"  # (see Figure 2)
    r"|\s*\((?i:(?:left|right|top|bottom|middle|center|upper|lower|\d(?:st|nd|rd|th))(?: panel| row| column)?"
    r"|above|below|(?:see|e\.g\.|cf\.)[ ,][^()]*)\)"
)
SIGNPOSTS = re.compile(
    rf",? as (?:is |can be )?{_SHOWN} (?:in {_PLACE}|above|below|earlier)(?:,|(?=\.$))|,? as (?:identified"
    rf"|described) above|, as {_PLACE} \w+s(?=\.$)"
    rf"|(?:(?<=be seen)|(?<=be observed)) in {_PLACE}(?= when )"
    rf"|^(?:As (?:is |can be )?{_SHOWN} (?:in|from)|From|In) {_PLACE},|如{_LABEL}\s*所示[,，]?"
)
OPENERS = re.compile(
    r"^(?:(?:however|moreover|further(?:more)?|additionally|in addition|also|thus|therefore|hence|finally|lastly|next"
    r"|(?:first|second|third|fourth|fifth)(?:ly)?|but|ironically|(?:perhaps )?(?:un)?surprisingly|then|indeed|in fact"
    r"|overall|(?:more )?(?:specifically|importantly)"
    r"|in (?:particular|general|summary|conclusion|short|practice|contrast)|more generally|to summari[sz]e|still|yet"
    r"|consequently|as (?:a result|expected|such|shown|can be seen|we (?:will|shall) (?:show|see))|interestingly|here"
    r"|remarkably|crucially|of course|at the same time|in sum|as we can see(?: from [^,]+)?|through an? \w+ study"
    r"|namely|especially|first of all|all in all|there|at its core"
    r"|as a \w+ contribution|in other words|in turn|in brief|intuitively|operationally|in parallel|after all"
    r"|as intuition would suggest|as expected [^,]+|(?:building on|based on|motivated by|inspired by|due to) (?:this"
    r"|these)(?: \w+)?"
    r"|notably|clearly|similarly|likewise|nevertheless|nonetheless|meanwhile|recently|by contrast|on the other hand"
    r"|to this end|besides|unfortunately|afterwards|taken together|to (?:address|overcome|solve) (?:this|these) \w+)"
    r"(?:,|(?<!there)(?= (?:we|the|this|these|one|it|our|an?) ))"
    rf"|(?:in|throughout) (?:this|the present|our) (?:{SELF}|section|chapter),?(?= (?:we|an?|the) )"
    r"|but|and|however|thus|hence|therefore|(?:note|notice|recall) that|notice(?= the )|finally(?= in )"
    r"|the (?:\w+ ){1,2}(?:observation|line|feature) is that|it (?:is (?:worth noting|important to note|easy to see"
    r"|obvious)|should be noted) that)\s+"
    r"|^(?:然而|但是|因此|此外|另外|同时|首先|其次|最后|总之|可见|所以|于是|可以说|接下来|目前来看|我们知道|特别是"
    r"|还?值得(?:一提|注意)的是|可以看[到出])[,，]?"
    r"|^(?-i:[A-Z][\w -]{2,24}: (?=[A-Z]\w* ))|^[•·▪–-]\s+|^\(?\d\)\s*",  # a run-in heading, a list's marker
    re.IGNORECASE,
)
LINKS = re.compile(
    r"(?<=\w), (?:however|therefore|though|in contrast|on the other hand),"
    r"|(?<=\w)(?<!and) (?:however|thus(?! far)|therefore)(?= [a-z])"
)
SEQUENCE = re.compile(
    r"(?<!but)(?<!and) also(?= )|(?<=^We) (?:then|now|next|first|further)(?= )|(?<!and) then(?= \w+s )"
)
_EVIDENCE = (
    r"(?:(?:our|the|these|this) )?(?:[\w-]+ ){0,2}(?:results?|visuali[sz]ations|curves|experiments?|findings|figures?"
    r"|plots?|analysis"
    r"|work(?: here)?)"
)
REPORTING = re.compile(
    rf"(?:^(?:from|through) {_EVIDENCE}[^,]{{0,40}}?,? |^|(?<=, )|(?<=s )(?=we ))"
    rf"(?:we|one|this|it (?:is|was|can be)|{_EVIDENCE}|(?-i:{_LABEL})[a-h]?)"
    r"(?: have| also| further| can| should| clearly)* "
    r"(?:show[ns]?|showed|finds?|found|demonstrate[sd]?|observed?|seen?|note|concluded?|confirm(?:s|ed)?"
    r"|reveal(?:s|ed)?"
    r"|illustrates?|indicates?|argue|noticed?|evident|clear)(?: numerically| empirically)?"
    rf"(?: (?:from|in) (?:{_EVIDENCE}|(?-i:{_LABEL})))? that,? "
    rf"|^we can see (?=(?:with|for|in|on) )"
    r"|^(?:实验结果|实验|结果)表明[,，:：]?",
    re.IGNORECASE,
)
"""It says only that the paper says what follows. "Suggest that" is a hedge, and stays."""

# What makes a sentence unfit to quote.
NOUN_CITATION = re.compile(r"\b(?:in|of|by|from|to|see|with|as|and|like|than|follow(?:s|ing)?|unlike)\s+\[\d|^\[")
DEBRIS = re.compile(
    r"[\[\]{}|\\^_₋∗∈∑∏∫√∀∂∇←→⊂⊆@©\ufffd\u21e0-\u21ff\u2700-\u27bf\ue000-\uf8ff]|!!|§|\s-\w|see also\W*$"
    r"|(?<!\b[A-Za-z] )=|=(?! \d)|\s[!?]|\.\.|https?:|www\.|\bdoi\b"
    r"|\bet\.? al\b|\bEq(?:n?s?\.|uation) |\(lines? \d|[a-z] Let "
    rf"|\b{_PART}\(?(?:\d|[IVX]+\b)|\b(?i:section|file) [A-Z]\d?\b"
    rf"|(?<![\d%])\(\s*(?:\d{{1,2}}|[a-h]|[ivx]+)?\s*\)"
    r"|[a-z]- (?!and|or|to)[a-z]|[a-z]{2}\.\d|\b[A-Za-z]{24,}| [A-Z]\.$|[a-z] (?:They?|In|We) [a-z]|^\d+(?:\.\d+\."
    r"|, )"  # torn or joined
    r"|\b(?:in|of|by|from|to|see|with|as|and|the|like)\s*[,.;](?:\s|$)|\b(?:from|of|by) (?:with|in|for|to)\b"  # a hole
    r"|^[\w -]{3,24}: [a-z]|^(?:Suppos\w+|Note|Consider|See|Assume|Imagine)\b|\b[Tt]he (?:first|last) (?:two|three)\b"
    r"|(?i:\b(?:as follows|the following|in what follows|(?:rest|remainder) of th|is organi[sz]ed|the above"
    r"|\w+(?:tion|ula|ment|sis|oach) (?:above|below)|appendi"
    r"|(?:this|next|previous|last) (?:(?:sub)?section|figure|table)|aforementioned|supplementa"
    r"|acknowledg|we thank|readers?\b"
    r"|(?:described|discussed|detailed|mentioned|shown|given|defined|see) (?:above|below|earlier|later)|best viewed"
    r"|website|\bcode\b.*\b(?:available|published|released)|we (?:are|must|have) now|^the section"
    r"|later we|(?:calculated|obtained) above|we (?:must show|will (?:now|first|next)|pause|begin|start|turn|proceed"
    r"|recall|omit)|from (?:here|now) on|the proof\b"
    r"|the claim|next\.$|as (?:discussed|mentioned)"
    r"|the (?:former|latter|later)\b|in the introduction|(?:previous|following) experiment))|文献"
    r"|式\s*[(（]|第\s*\d+\s*节|如下|上述|以上|本节|下面|期待"
)
ROADMAP = re.compile(r"(?i)\bin (?:sec(?:tion|\.)|§) ?[\dIV.]+,? we\b|^sec(?:tion|\.) ?[\dIV]")
GLOSSARY = re.compile(r"Here,? \S{1,3} (?:is|denotes) [^()\[\]]+\.")

_COMMON = """the and for that this with are was were from which have has had not but can our their its these those than
then also been being into such each all any one two more most other some only both between over under when where while
will would may might could should use used using uses based they them there here how what does very well however paper
work show shown shows figure table section"""
STOP_WORDS = frozenset(_COMMON.split())
