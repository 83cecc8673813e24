"""The turns of phrase that the planner knows, in English and Chinese. They belong to papers, not to any field."""

import re

from ..paper.labels import LABEL

HAN = "\u3400-\u9fff"
_LABEL = re.sub(r"\?P<\w+>", "?:", LABEL.pattern)
_YEAR = r"(?:1[89]|20)\d\d[a-z]?"
_PART = (
    r"(?i:(?:Sec(?:tion|t)?s?|Eq(?:uation|n)?s?|Appendix|Algorithm|Chapter|Theorem|Lemma|Proposition|Corollary"
    r"|Definition|Remark|Assumption|Protocol|Claim|Refs?|Step|§)\.?\s*)"
)
_PLACE = rf"(?:{_LABEL}[a-h]?|{_PART}[\dIVX][\d.]*)"
_SHOWN = r"(?:shown|seen|illustrated|depicted|described|presented|summari[sz]ed|reported|listed|noted|discussed)"
_SELF = r"(?:paper|work|study|article|thesis|report)"
_RAISED = "[⁰¹²³⁴-⁹]"

# What can go from a sentence without changing what it says.
ASIDES = re.compile(
    r"\s*\[\s*\d+(?:\s*[,;，~–−-]\s*\d+)*\s*\](?:\s*[,–-]\s*\[\d+\])*"  # [3], [4-6]
    rf"|\s*[(\[（][^()（）]*[A-Za-z.][,，]? {_YEAR}(?:[,;][^()]*)?[)\]）]"  # (Smith et al., 2014; Li, 2015)
    rf"|(?<=[a-z.]) \({_YEAR}(?:[,;] ?{_YEAR})*\)"  # Smith (2014)
    rf"|(?:(?<=[a-z]{{4}})|(?<=[a-z][.,])){_RAISED}+(?:[,⁻–]{_RAISED}+)*"  # a raised citation or footnote mark
    rf"|\s*[(（][^()（）]{{0,30}}(?:{_LABEL}|{_PART}[\dIVA])[^()（）]{{0,40}}[)）]"  # (see Figure 2)
    r"|\s*\((?i:(?:left|right|top|bottom|middle|center|upper|lower|\d(?:st|nd|rd|th))(?: panel| row| column)?"
    r"|above|below|see [^()]*)\)"
)
SIGNPOSTS = re.compile(
    rf",? as (?:is |can be )?{_SHOWN} (?:in {_PLACE}|above|below|earlier)(?:,|(?=\.$))|, as {_PLACE} \w+s(?=\.$)"
    rf"|^(?:As (?:is |can be )?{_SHOWN} (?:in|from)|From|In) {_PLACE},|如{_LABEL}\s*所示[,，]?"
)
OPENERS = re.compile(
    r"^(?:(?:however|moreover|further(?:more)?|additionally|in addition|also|thus|therefore|hence|finally|lastly|next"
    r"|first(?:ly)?|second(?:ly)?|third(?:ly)?|then|indeed|in fact|overall|(?:more )?(?:specifically|importantly)"
    r"|in (?:particular|general|summary|conclusion|short|practice|contrast)|more generally|to summari[sz]e|still|yet"
    r"|consequently|as (?:a result|expected|such|shown|can be seen|we (?:will|shall) (?:show|see))|interestingly|here"
    r"|remarkably|surprisingly|crucially|in other words|in turn"
    r"|notably|clearly|similarly|likewise|nevertheless|nonetheless|meanwhile|recently|by contrast|on the other hand"
    r"|to this end|besides|unfortunately|afterwards|taken together|to (?:address|overcome|solve) (?:this|these) \w+)"
    r"(?:,|(?= (?:we|the|this|these|one|it|our|an?) ))"
    rf"|(?:in|throughout) (?:this|the present|our) (?:{_SELF}|section|chapter),?(?= (?:we|an?|the) )"
    r"|but|and|however|thus|hence|therefore|(?:note|notice|recall) that"
    r"|(?:from (?:the|these) results,? )?(?:we|one) (?:can )?(?:see|note) that,?"
    r"|it (?:is (?:worth noting|important to note|clear)|should be noted|can be seen) that"
    rf"|(?-i:{_LABEL})[a-h]? (?:also |clearly )?(?:shows|demonstrates|indicates|illustrates|reveals) that)\s+"
    r"|^(?:然而|但是|因此|此外|另外|同时|首先|其次|最后|总之|可见|所以|于是|可以说|我们知道|特别是"
    r"|还?值得(?:一提|注意)的是|可以看[到出])[,，]?"
    r"|^(?-i:[A-Z][\w -]{2,24}: (?=[A-Z]\w* ))|^[•·▪–-]\s+|^\(?\d\)\s*",  # a run-in heading, a list's marker
    re.IGNORECASE,
)
LINKS = re.compile(r"(?<=\w), (?:however|therefore|in contrast|on the other hand),|(?:(?<= are)|(?<= is)) however")
SEQUENCE = re.compile(r"(?<!but)(?<!and) also(?= )|(?<=^We) (?:then|now|further)(?= )")
REPORTING = re.compile(
    r"^(?:it (?:is|was)|we|(?:our|the|these|experimental) (?:\w+ )?(?:results|experiments|findings))"
    r"(?: have| also| further| can)* (?:shown?|showed|find|found|demonstrated?|observed?|see|conclude|confirm) that,? "
    r"|^(?:实验结果|实验|结果)表明[,，:：]?",
    re.IGNORECASE,
)

# What makes a sentence unfit to quote.
NOUN_CITATION = re.compile(r"\b(?:in|of|by|from|to|see|with|as|and|like|than|follow(?:s|ing)?|unlike)\s+\[\d|^\[")
DEBRIS = re.compile(
    r"[\[\]{}|\\^_₋∗∈∑∏∫√∀∂∇←⊂⊆@©\ufffd\ue000-\uf8ff]|(?<!\b[A-Za-z] )=|=(?! \d)|\s[!?]|\.\.|https?:|www\.|\bdoi\b"
    rf"|\bet al\b|\b{_PART}\(?(?:\d|[IVX]+\b)|\b(?i:section|file) [A-Z]\d?\b"
    rf"|(?<![\d%])\(\s*(?:\d{{1,2}}|[a-h]|[ivx]+)?\s*\)"
    r"|[a-z]- (?!and|or|to)[a-z]|[a-z]{2}\.\d|\b[A-Za-z]{24,}| [A-Z]\.$|[a-z] The [a-z]|^\d+\.\d+\."  # torn or joined
    r"|\b(?:in|of|by|from|to|see|with|as|and|the|like)\s*[,.;](?:\s|$)|\b(?:from|of|by) (?:with|in|for)\b"  # a hole
    r"|^[\w -]{3,24}: [a-z]|^(?:Suppose|Note|Consider|See|Assume|Imagine)\b|\b[Tt]he (?:first|last) (?:two|three)\b"
    r"|(?i:\b(?:as follows|the following|in what follows|(?:rest|remainder) of th|is organi[sz]ed|the above|appendix"
    r"|(?:this|next|previous|last) (?:section|figure|table)|aforementioned|supplementa|acknowledg|we thank|readers?\b"
    r"|(?:described|discussed|detailed|mentioned|shown|given|defined|see) (?:above|below|earlier|later)|best viewed"
    r"|we (?:will (?:now|first|next)|pause|begin|start|turn|proceed|recall|omit)|from (?:here|now) on|the proof\b"
    r"|the claim|next\.$|as (?:discussed|mentioned)"
    r"|the (?:former|latter)))|文献|式\s*[(（]|第\s*\d+\s*节|如下|上述|以上|本节|下面"
)
DEPENDENT = re.compile(
    r"(?:this|these|those|that|it|its|they|their|them|such|both|another|others|otherwise|instead|so|or|then|again|now"
    r"|the (?:other|same|second|third)|the (?:first|final|last|next) (?:is|of|one|method|approach|step|assumption)"
    r"|our (?:second|third|other)|for (?:example|instance|this|that)|in (?:this|that|these|both|such|(?:the )?other)"
    r"|to do (?:so|this)|doing so|let|where|which|one is|(?:each|all)(?: of)? these|after (?:this|that|such))\b"
    rf"(?! {_SELF}\b)|这|该|其|它|此|而|即|也|并|在该|为此",
    re.IGNORECASE,
)

# Where a sentence can be cut.
_E_VERBS = (
    "achiev|assum|captur|caus|chang|combin|compar|comput|continu|converg|creat|decid|declin|decreas|deriv|describ"
    "|determin|emerg|enabl|estimat|generali[sz]|generat|giv|halv|handl|ignor|improv|includ|increas|indicat|introduc"
    "|involv|leav|mak|measur|mov|operat|preserv|preclud|produc|propos|provid|rais|receiv|reduc|remov|replac|requir|ris"
    "|sav|scal|separat|serv|solv|stor|tak|updat|us|wast|appli|reli|simplifi|vari|establish|match|reach|surpass|induc"
    "|promot|regulat|encod|influenc|correlat|doubl|explor|examin|identifi|analy[sz]"
)
_VERBS = (
    "account|adapt|add|adopt|affect|allow|appear|beat|confirm|connect|consist|contain|cost|cut|depend|detect|differ"
    "|drop|employ|exceed|exhibit|exist|explain|exploit|extend|fail|fall|find|follow|gain|grow|help|hold|inhibit|keep"
    "|lack|lead|learn|limit|lower|map|need|occur|offer|outperform|perform|play|predict|present|prevent|remain|report"
    "|represent|reveal|run|seem|select|send|show|spend|stay|suffer|suggest|support|tend|turn|work|yield"
)
VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|can|cannot|could|may|might|must|will|would|should|does|do|did|we \w+"
    rf"|(?:{_E_VERBS})e[sd]|(?:{_VERBS})(?:s|ed)|achieve|allow|assume|becomes?|consist|contain|depend|enable|exhibit"
    r"|fail|give|improve|make|outperform|perform|provide|reduce|rely|remain|require|show|suffer|take|tend|yield"
    rf"|(?<=[a-z]{{2}}[^s]s )(?:(?:{_E_VERBS})e|{_VERBS})(?! (?:of|and)\b|\W*$)"  # after a plural
    r"|became|fell|found|gave|grew|led|made|rose|took)\b"
)
CLAUSE_END = re.compile(
    r"[;:；：]\s*|\s[—–]\s|—|,? (?=such as |because |in order to |so that |so as to |thereby )"
    r"|, (?=(?:which|where|while|whereas|with|including|especially|particularly|namely|shown|illustrated|depicted|since"
    r"|as|so|thus|and (?:we|the|it|is|are|thus|hence|therefore|can|has|have)) |i\.e\.|e\.g\."
    r"|(?!assuming)[a-z]{2,}ing (?!and |or |\w+,))"
)
MEANS = re.compile(r",? (?=by [a-z]+ing |using |via |(?:after|while) [a-z]+ing |with respect to |and can )")
PHRASE_END = re.compile(
    r"[;:；：]\s?(?!\d)|(?<=[a-z]{3})\. |, (?=after|along |and |in terms |[a-z]+ing )| [({[]"
    r"|,? (?:as|at|corresponding|for|from|in|on|that|under|using|when|where|which|with|without) "
)
EMBEDDED = re.compile(r"(?<=\w)[ ,]+(?:that|which|who|where|whether|when|if|how|why|what|because|while)\b")
SUBORDINATE = re.compile(r"(?i)(?:(?:al)?though|while|whereas|since|because|if|when\w*|as|given|once|un\w{3,4})\b")
DANGLING = re.compile(
    r"(?:ed|ly|ing|\b(?:is|are|was|were|be|been|and|or|but|not|of|by|to|in|into|on|at|as|for|with|without|from|than"
    r"|through|about|before|after|when|while|even|both|also|only|such"
    r"|(?:two|three|four|several) \w+|done|made|built|given|shown|found|the|an?))$"
)
ESSENTIAL = re.compile(
    r"\b(?:but|except|unless|only (?:if|when)|provided)\b|[,—] ?(?:is|are|was|were|has|have|can|it|we|they)\b"
)
"""A tail that reverses its sentence, or holds its verb."""
PROPOSAL = re.compile(
    r"(?:An? [\w -]+ is|We(?: have)?) (?:propos|present|introduc|develop)\w* [\w ,-]{24,}?\w(?= that )"
)
GLOSSARY = re.compile(r"Here,? \S{1,3} (?:is|denotes) [^()\[\]]+\.")
NOT_A_TITLE = re.compile(rf"\w{{3}}\. |[∗[{{]|{_LABEL}")

# What a sentence does in the argument.
_CUES = {
    "problem": r"\b(?:however|challeng|difficult|problem|limit|lack|fail|expensive|costly|cannot|do(?:es)? not|preclud"
    r"|constraint|bottleneck|suffer|unfortunately|remains?\b|important|crucial|poorly|hard\b|waste|need\b|burden"
    r"|unclear|unknown|little is known)|问题|缺点|挑战|困难|然而|重要",
    "idea": rf"\b(?:we|this {_SELF}) (?:\w+ )?(?:propos|present|introduc|develop|describ|design|buil[dt]|stud|explor"
    r"|investigat|examin|aim|report|conduct)|\bour (?:\w+ )?(?:approach|method|model|contribution|goal|system)"
    r"|\b(?:(?:key|basic|main) idea|aims? (?:of|to)|(?:is|was) (?:proposed|presented|developed))"
    r"|本文将?(?:提出|介绍)|我们提出",
    "finding": r"\b(?:outperform|achiev|improv|better|best|higher|lower|faster|reduc|increas|decreas|significantly"
    r"|surpass|state.of.the.art|superior|robust|associated with|(?:more|less) likely|we (?:find|found|observe|show)"
    r"|(?:show|suggest|indicate|demonstrate)s? that|(?:fell|rose|cuts?|saves?|removes?)\b)|表明|提[高升]|优于|显著",
    "verdict": r"\b(?:we|results|findings|work|analysis) (?:\w+ )?(?:show|find|found|prove|suggest|indicate|conclude)"
    r"(?:s|n|ed)? that\b",
    "outlook": r"\b(?:future|we plan|limitation|remains? to|open (?:question|problem)|further (?:work|research|stud))"
    r"|未来|有待",
    "setup": r"\b(?:we|were|was) (?:\w+ )?(?:set|used?|train(?:ed)?|ran|run|follow(?:ed)?|performed|chosen?|estimate"
    r"|generated?|initiali[sz]ed|implement(?:ed)?|consider)\b",
    "ours": rf"\b(?:we|our|proposed|this {_SELF})\b|本文|我们",
    "vague": rf"(?<=[\w,] )(?:this|these|those|such) (?!{_SELF}|as\b|that\b)|\b(?:that \w+|this)\.?$|这些|上述",
    "pointer": r"\b(?:illustrates|depicts|denotes?|refer|we call|error bars?|axis|panels?|dashed|circles?|dots|bold"
    r"|(?:are|is) shown|shown (?:in|as|are)|(?:un)?listed|indicated|plotted|marked|highlighted|parenthes[ie]s"
    r"|indicates?|solid|shaded|in (?:red|blue|green|gr[ae]y|black)|figures?|columns|rows?|plots?)\b(?! that)",
}
CUES = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _CUES.items()}

_COMMON = """the and for that this with are was were from which have has had not but can our their its these those than
then also been being into such each all any one two more most other some only both between over under when where while
will would may might could should use used using uses based they them there here how what does very well however paper
work show shown shows figure table section"""
STOP_WORDS = frozenset(_COMMON.split())
