"""As much English grammar as it takes to tell a clause from a phrase, and to see what a sentence leans on."""

import re

HAN = "\u3400-\u9fff"
SELF = r"(?:paper|work|study|article|thesis|report|project)"

_E_VERBS = (
    "achiev|assum|captur|caus|chang|combin|compar|comput|continu|converg|creat|decid|declin|decreas|deriv|describ"
    "|determin|emerg|enabl|estimat|generali[sz]|generat|giv|halv|handl|ignor|improv|includ|increas|indicat|introduc"
    "|involv|leav|mak|measur|mov|operat|preserv|preclud|produc|propos|provid|rais|receiv|reduc|remov|replac|requir|ris"
    "|sav|scal|separat|serv|solv|stor|tak|updat|us|wast|appli|reli|simplifi|vari|establish|match|reach|surpass|induc"
    "|promot|regulat|encod|influenc|correlat|doubl|explor|examin|identifi|analy[sz]|accelerat|aggregat|automat|behav"
    "|com|damag|defin|degrad|demonstrat|deteriorat|dominat|eliminat|enhanc|ensur|evolv|facilitat|incorporat|integrat"
    "|leverag|maximi[sz]|minimi[sz]|optimi[sz]|pos|propagat|satisfi|struggl|utili[sz]|address|los|aris|carri"
)
_VERBS = (
    "account|adapt|add|adopt|affect|allow|appear|beat|confirm|connect|consist|contain|cost|cut|depend|detect|differ"
    "|drop|employ|exceed|exhibit|exist|explain|exploit|extend|fail|fall|find|follow|gain|grow|help|hold|inhibit|keep"
    "|lack|lead|learn|limit|lower|map|need|occur|offer|outperform|perform|play|predict|present|prevent|remain|report"
    "|represent|reveal|run|seem|select|send|show|spend|stay|suffer|suggest|support|tend|turn|work|yield|aim|alter"
    "|attain|avoid|boost|build|convert|correspond|draw|excel|hinder|maintain|obtain|permit|recommend|reflect|seek"
    "|feed|focus|open|rank|hurt"
)
_AUXILIARY = "is|are|was|were|has|have|had|can|cannot|could|may|might|must|will|would|should|does|do|did"
_IRREGULAR = "became|fell|found|gave|grew|led|made|rose|took|lost|kept|ran|came"
_NO_SUBJECT = "".join(
    rf"(?<!\b{word} )" for word in ("the", "of", "a", "an", "our", "and", "for", "in", "with", "on", "resulting")
)
VERB = re.compile(
    rf"\b(?:{_AUXILIARY}|{_IRREGULAR}|we \w+"
    rf"|{_NO_SUBJECT}(?:(?:{_E_VERBS})es|(?:{_VERBS})s)(?! (?:of|and)\b)"
    rf"|{_NO_SUBJECT}(?:{_E_VERBS}|{_VERBS})ed(?! (?:by|using|via)\b|[,)])"
    r"|(?<!\bto )(?:achieve|allow|assume|becomes?|consists?|contain|depend|enable|exhibit|fail|give|improve|make"
    r"|outperform|perform|provide|reduce|rely|remain|require|show|suffer|take|tend|yield)"
    rf"|(?<=[a-z]{{2}}[^su]s )(?:\w+ly )?(?:(?:{_E_VERBS})e|{_VERBS})(?! (?:of|and)\b|\W*$)"  # after a plural
    rf"|{_NO_SUBJECT}(?!towards|whereas|besides)[a-z]{{3,}}(?:[^sui]s|ed)(?= (?:the|an?|its"
    rf"|their) )"  # before an object
    r")\b(?!-)"
)
_CHINESE_CLAUSE = re.compile(f"[{HAN}].*(?:[，。]|是|提出|可以|能够|导致|带来)|[{HAN}]{{16}}")
EMBEDDED = re.compile(r"(?<=\w)[ ,]+(?:that|which|who|where|whether|when|if|how|why|what|because|while)\b")
_SUBORDINATE = re.compile(r"(?i)(?:(?:al)?though|while|whereas|since|because|if|when\w*|as|once|unless|until)\b")
_PRONOUN = re.compile(
    r"(?:that|its|they|their|them|both|another|others|otherwise|instead|so|or|then|again|now|there(?:by|fore)|here"
    r"|it(?! (?:is|was|becomes|remains|seems|may be|can be) (?:\w+ ){1,3}(?:to|that|whether)\b)"
    r"|the (?:other|same|second|third|opposite|answer)|(?:our|a) (?:second|third|other|further|final)"
    r"|the (?:first|final|last|next) (?:is|of|one|method|approach|step|assumption|task|example)"
    r"|for (?:example|instance|that|other)|in (?:that|both|their|the (?:process|first|second)|(?:the )?other)"
    r"|let|where|which|one is|after (?:that|all)|at (?:this|that) point)\b"
    r"|这|该|其|它|此|而|即|也|并|在该|为此|可能",
    re.IGNORECASE,
)
_STAND_IN = re.compile(
    r"\bdo(?:es|ing)? so\b|^If (?:that|so|not)\b|^We (?:\w+ ){1,2}(?:them|it)\b|^The (?:\w+ ){1,2}is that (?:it"
    r"|they)\b|\bthe second (?:method"
    r"|approach|one)\b|\b(?:is|are|in) the same(?: way)?\.?$|\b(?:instead|as well)\.?$"
    r"|\bagain\b(?!\.?$)|\bis not as \w+\.?$"
    r"|\b(?:both|the two|the first) (?:goals?|steps|cases|tests)\b|\b(?:is|are) then [a-z]+ed\b|^By analogy|这些|上述"
)
_DEMONSTRATIVE = re.compile(
    rf"(?i)\b(?:this|these|those(?! (?:of|with|in)\b)|such)\b(?! (?:{SELF}|as|that|an? way|who)\b)"
)
_NO_NOUN = re.compile(r" ?(?:[,.;:]|$|(?:of|in|on|to|by|for|with|from|as|at|and|the|we|both|all|also|inside)\b)")


def main_clause(text: str) -> str:
    """What follows an opening clause such as "Although...,"."""
    return text.partition(", ")[2] or text if _SUBORDINATE.match(text) else text


def has_verb(text: str) -> bool:
    """Whether the main clause has a verb that we know. A first word is not one: "Reduced models"."""
    main = EMBEDDED.split(main_clause(text).lower())[0]
    return bool(main.startswith("we ") or VERB.search(main, 1) or _CHINESE_CLAUSE.search(text))


def is_sentence(text: str) -> bool:
    """Of running text, which holds few phrases but run-in headings and list items, so its verb may be new to us."""
    heading = len(text.split()) < 7 or re.match(r"(?:\S+ ){0,2}\w+ing (?:to|only|the)\b|.*, how to ", text)
    return has_verb(text) or bool(VERB.search(text, 1) and len(text.split()) > 5) or not heading


def is_dependent(text: str) -> bool:
    """It cannot be understood without the sentence before it: "They are...", "Averaging inhibits this"."""
    opening, _, rest = text.partition(", ")
    late_subject = not VERB.search(opening) and re.match(r"(?:it|they|their|its)\b", rest) and _PRONOUN.match(rest)
    return bool(_PRONOUN.match(text) or _STAND_IN.search(text) or late_subject) or "" in references(text)


def references(text: str) -> list[str]:
    """The words after each "this" or "such", as in "this slow start". There are none where it stands alone."""
    found = []
    for word in _DEMONSTRATIVE.finditer(text):
        rest = re.sub(r"^ (?:an? |\w+ly )?", "", text[word.end() :])
        alone = _NO_NOUN.match(rest) or (VERB.match(rest) and not word[0].lower().startswith(("these", "such")))
        found.append("" if alone or re.match(rf"(?:{_AUXILIARY})\b", rest) else " ".join(rest.split()[:2]))
    return found
