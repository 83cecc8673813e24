"""What a sentence does in a paper's argument, told by turns of phrase that belong to no one field."""

import re

from .grammar import SELF

_ADVERB = r"(?:(?:\w+ly|first|next|then|now|also|further|will|have) )?"
_CUES = {
    "problem": r"\b(?:challeng|difficult|problem (?:is|with)|an? (?:\w+ )?problem|limit|lack|fail(?:s|ed)?\b|expensive"
    r"|costly|cannot|do(?:es)? not|preclud"
    r"|constraint|bottleneck|suffer|remains?\b|poorly|hard\b|waste|need\b|burden|hamper|hinder|scarc"
    r"|unclear|unknown|little is known|less (?:certain|clear|understood)|intractable|inefficient|sensitive to|not suit"
    r"|drawback|struggle)|问题|缺点|挑战|困难",
    "contrast": r"\b(?:however|unfortunately|yet|but|despite|although)\b|然而|但是",
    "idea": rf"\b(?:we|this {SELF}) (?:\w+ )?(?:propos|present|introduc|develop|describ|design|buil[dt]|stud|explor"
    r"|investigat|examin|aim|conduct|consider)|\bour (?:\w+ )?(?:approach|method|model|contribution|goal|system)"
    r"|\b(?:(?:key|basic|main) idea|aims? (?:of|to)|(?:is|was) (?:proposed|presented|developed))"
    r"|(?:^|本文将?)(?:提出|介绍)|我们提出|基本思想",
    "proposal": rf"\b(?:we|this {SELF}) (?:\w+ )?(?:propos|present|introduc|develop|design|buil[dt])\w* (?!results)"
    r"|\b(?:is|was) (?:proposed|presented|developed)\b|本文将?提出|我们提出",
    "finding": r"\b(?:(?<!to )achiev|(?<!to )improv(?:e[sd]?|ements?)\b|better|best|worse|(?:higher|lower)(?!-)|faster"
    r"|slower"
    r"|(?<!to )reduc|(?<!to )(?:increase|decrease)[sd]?\b|significantly(?! differ)|(?:highest|lowest|fastest"
    r"|greatest)\b"
    r"|superior|robust|associated with|(?:more|less) likely"
    r"|(?:perform|generali[sz]e|scale|work|fit|agree)\w* (?:\w+ )?(?:well|poorly)|insensitive|indistinguishable"
    r"|(?:was|were) (?:un|not )?able to|failed to|effective\b|(?<!to )(?:fell|rose|cuts?|saves?|removes?)\b)"
    r"|\b(?:is|are|was|were) (?:\w+ly )?(?:identical|comparable|similar|consistent|negligible|larger|smaller|largest"
    r"|greatest|positive|negative|(?:in)?dependent)"
    r"|\btends? to|\bcorrelate|\bdeteriorat|\bdegrad|\bgrows\b|\bconverges\b"
    r"|表明|提[高升]|优于|显著",
    "win": r"\b(?:outperform|surpass|beats?\b|state.of.the.art|speed-?ups?\b|(?:more|less|fewer)\b[\w -]{0,40} than"
    r"|(?!rather|other)\w{3,}er(?: [\w-]+){0,4} than)|优于",
    "verdict": r"\b(?:we|results?|findings|work|analysis|experiments) (?:\w+ )?(?:show|find|found|prove|suggest|observe"
    r"|indicate|conclude|demonstrate|confirm|see)(?:s|n|e?d)? that\b|\bevidence that\b|\bit (?:is|was) (?:evident|clear"
    r"|shown)\b|表明",
    "benefit": r"\b(?:provid|offer|allow|enabl|simplifi|eliminat|automat|avoid)e?s\b|\b(?:requires|needs) no\b",
    "outlook": r"\b(?:future|would (?:yield|allow|be|not)|could (?:potentially )?be|room for improvement"
    r"|we (?:next )?(?:plan|hope|intend)"
    r"|limitation|remains? to"
    r"|open (?:question|problem)"
    r"|further (?:work|research|stud|investig))|未来|有待|期待",
    "setup": rf"\b(?:we|were|was|are|is|been) {_ADVERB}(?:set|used|train(?:ed)?|ran|run|follow(?:ed)?|performed|chosen?"
    r"|generated|initiali[sz]ed|implement(?:ed)?|averaged?|selected|repeated|tested|evaluated|compared)\b"
    r"|\bwe (?:increased?|decreased?|varied|vary|generate|employ|applied|use the|estimate the|have (?:two|three))\b"
    r"|\b(?:was|were) (?:then )?\w+ed\b|\bbeen (?:removed|omitted|excluded)\b",
    "narration": rf"\bwe {_ADVERB}(?:compar|evaluat|report|examin|describ|review|conduct|perform|test|analy[sz]|discuss"
    r"|define|summari|illustrat|focus|nam|plot|visuali|expect|conjectur|believ|show(?:ed)? (?:how|the|an?|\w+ed)"
    r"|are \w+ed"
    r"|(?:present|provide)\w* (?:\w+ ){0,4}(?:results|experiments|evidence|proofs|examples?))|\bto (?:test|evaluate"
    r"|illustrate)\b"
    r"|\bour (?:investigation|experiments?|evaluation) (?:follow|consist|use)|^there (?:is|are) (?:two|three|four)\b"
    r"|^there are (?:several|some|many|a number of|various)\b|\bwe (?:briefly|experimented|carry out)\b"
    r"|\b(?:was|is) motivated by|\b(?:surge|volume|body|lot) of (?:research|work)"
    r"|\bfor (?:the sake of|brevity|clarity)|to avoid clutter"
    r"|\bwe (?:note|demonstrate (?:the|our)|would like|suspect)\b|^one may ask|\b(?:question|goal|aim) is (?:whether"
    r"|to test)|本文还",
    "deed": rf"\bwe (?!{_ADVERB}(?:f(?:i|ou)nd|observ|achiev|obtain|outperform|see|show(?:ed)? that|prove|can|are able"
    r"|improv|reach|get|validat|predict))",
    "ours": rf"\b(?:we|our|proposed|this {SELF})\b|本文|我们",
    "pointer": r"\b(?:illustrates|depicts|denote[sd]?|refer|we call|we mean|error bars?|axis|panels?|dashed|circles?"
    r"|dots|bold|(?:are|is) shown|signif(?:y|ies)|symbol|examples include|shown (?:in|as|are)|(?:un)?listed|indicated"
    r"|plotted|marked|highlighted|(?:dark|light)est"
    r"|parenthes[ie]s|indicates?|solid|shaded|(?:in |\(|^(?:the )?)(?:red|blue|green|gr[ae]y|black)"
    r"|figures?|columns|rows?|plots?"
    r"|is given (?:by|as)|represents? an average|(?:higher|lower) is better)\b(?! that)",
}
CUES = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _CUES.items()}
_OF_THE_WHOLE = ("contrast", "verdict", "ours")
"""Shown by words that tidying removes, such as "however" and "we find that"."""


def cues_of(text: str, whole: str) -> frozenset[str]:
    """Of `text`, which was cut from the sentence `whole`."""
    found = {name for name, cue in CUES.items() if cue.search(whole if name in _OF_THE_WHOLE else text)}
    found |= {"finding"} if "win" in found else set()
    if "idea" in found and not re.search(r"\bfuture\b", text):
        found -= {"outlook"}
    if found & {"narration", "outlook"} or re.search(r"(?i)\bwe (?:increase|decrease|select|save|cho)", text):
        found -= {"finding", "verdict", "win"}
    elif "finding" in found and not re.search(r"(?i)\bwe\b", text):
        found -= {"setup"}  # "was reduced"
    return frozenset(found)
