"""Finds each section of a talk on a slide of its own.

A heading, the short label above it or the divider before it may name the section. A title that states its point
instead counts when its words, its slide's words and its place in the deck agree.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

from msgspec import Struct

from ...documents.wording import LANGUAGES, section_label
from .shown import ShownSlide, Text
from .words import HAN, content_words, fold, foreign_words, words

_NAMES = {
    "background": "background motivat* problem* introduction intro context challenge* preliminaries prior_work"
    " related_work previous_work state_of_the_field status_quo research_question* the_gap bottleneck* why_it_matters"
    " 背景 动机 问题 引言 简介 绪论 前言 挑战 相关工作 现状 hintergrund einleitung contexte introduccion antecedentes",
    "method": "method* approach* architecture* the_model our_model model_overview design algorithm* framework"
    " technique* proposed proposal solution key_idea* core_idea* main_idea* big_idea how_it_works mechanism*"
    " building_blocks pipeline implementation 方法 架构 模型 算法 框架 设计 方案 原理 机制 结构 metodo*",
    "results": "result* experiment* evaluation* finding* performance benchmark* ablation* evidence outcomes"
    " 结果 实验 评估 评测 性能 效果 发现 成果 ergebnis*",
    "conclusion": "conclu* takeaway* take_away* take_home summary summing_up recap wrap_up wrapping_up closing outlook"
    " future_work future_directions next_steps what_next what_s_next final_thoughts final_remarks lessons bottom_line"
    " what_we_learn* to_remember looking_ahead looking_forward in_short 结论 总结 小结 结语 结束语 展望 启示 fazit"
    " zusammenfassung",
}
_SIGNS = {
    "background": "why limit* bottleneck* slow* hard difficult* cannot can_t fail* struggl* lack* expensive costly"
    " preclud* prevent* suffer* existing previous* prior traditional* conventional current* today dominat* dominant"
    " before however remain* need* problem* challeng* gap inherent* constrain* poor* unknown unclear little sequential*"
    " 局限 瓶颈 难以 无法 现有 传统 不足 然而 困难 限制 缺乏 为什么 为何",
    "method": "how propos* introduc* model* layer* encod* decod* stack* comput* consist* compos* replac* map maps"
    " combin* module* component* step* stage* algorithm* architectur* function* train* network* mechanism* input*"
    " output* estimat* defin* sampl* built build* uses using works vector* weight* parallel"
    " 提出 编码 解码 计算 组成 模块 步骤 采用 通过 训练 网络 输入 取代",
    "results": "beat* outperform* achiev* improv* reach* surpass* exceed* state_of_the_art sota accura* score* bleu f1"
    " baseline* faster better best higher lower gain* reduc* cuts wins record* compar* test* dataset* error* table"
    " generali* quality significant* percent 优于 超过 超越 达到 提升 提高 准确率 基线 最佳 数据集 降低 刷新",
    "conclusion": "future further next plan plans will open* promis* impact* legacy foundation* enough suffic*"
    " overall showed shown presented demonstrat* contribut* first extend* direction* implication* matter* remember"
    " paves lesson* beyond changed alone discussion final parting nutshell key_points key_messages"
    " 未来 意义 影响 贡献 表明 奠定 证明 足够 开启",
}
_PLACES = {"background": (0, 0.5), "method": (0, 0.85), "results": (0.3, 1), "conclusion": (0.8, 1)}
_NOT_A_SECTION = re.compile(
    r"\W*\d*\W*(agenda|outline|(table of )?contents|references|bibliography|acknowledg\w+|目录|提纲|参考文献|致谢)\W*"
)
_FILLER = re.compile(r"lorem ipsum|click to (add|edit)|\b(todo|tbd|placeholder)\b|(text|content) goes here")
_SET_UP = "setup set_up setting* configuration* hyperparameter* training_details implementation_details 设置"
_LEAST_WORDS, _LONGEST_LIST, _MOST_UNKNOWN = 5, 20, 0.7


class _Read(Struct):
    number: int
    heading: str
    labels: list[str]
    body: str
    has_content: bool


def find_sections(
    slides: Sequence[ShownSlide], wanted: Sequence[str], title: str | None, paper: Callable[[], Iterable[str]] = tuple
) -> dict[str, int]:
    """The slide of each wanted section that has one. `title` is the paper's, and `paper` gives its pages' text."""
    read = [_read(slide) for slide in slides]
    options: dict[str, list[tuple[int, int]]] = {section: [] for section in ("title", *_NAMES)}
    opening = slides[: 1 if read and read[0].has_content and _named(read[0]) else 2]  # none after the talk has begun
    cover = next((slide.number for slide in opening if _is_cover(slide, title)), None)
    options["title"] = [(0, cover)] if cover else []
    read = [slide for slide in read if slide.number != cover and not _NOT_A_SECTION.fullmatch(fold(slide.heading))]
    divider: set[str] = set()
    for at, slide in enumerate(read):
        named = _named(slide)
        if slide.has_content:
            stated = set() if named else _stated(slide, at / max(len(read) - 1, 1), len(read) - at)
            unmet = {"results"} if _is_set_up(slide) else set()
            for rank, sections in enumerate((named, set() if named else divider, stated)):
                for section in sections - unmet:
                    options[section].append((rank, slide.number))
        divider = (divider if _is_set_up(slide) else set()) if slide.has_content else named

    @cache
    def fits(number: int) -> bool:
        body = next((slide.body for slide in read if slide.number == number), "")
        others = (f"{slide.heading} {slide.body}" for slide in read if slide.number != number)
        shown = next(slide for slide in slides if slide.number == number)
        return _on_topic(body, title or "", others, paper) or shown.has_exhibit

    return _assign({section: [number for _, number in sorted(options[section])] for section in wanted}, fits)


def _stems(text: str) -> set[str]:
    return {word[:5] for word in content_words(text) if len(word) > 3 or not word.isascii()}


def _on_topic(body: str, title: str, slides: Iterable[str], paper: Callable[[], Iterable[str]]) -> bool:
    """It has two words of any talk or one of the title, or enough words from other slides or the paper."""
    if sum(_hits(cues, body) for cues in _SIGNS.values()) > 1 or (own := _stems(body)) & _stems(title):
        return True
    if len(unknown := own.difference(*map(_stems, slides))) <= _MOST_UNKNOWN * len(own):
        return True
    pages = [_stems(page) for page in paper()]
    return not pages or len(unknown.difference(*pages)) <= _MOST_UNKNOWN * len(own)


def _read(slide: ShownSlide) -> _Read:
    texts, height = slide.body_and_heading, slide.page[3]
    loose = [text for text in texts if text.placeholder != "table" and any(map(str.isalpha, text.text))]
    high = [text for text in loose if text.box[1] < 0.3 * height and len(words(text.paragraphs[0])) <= 40]
    titles = [text for text in loose if text.placeholder == "title"]
    head = max(titles or high or loose, key=lambda text: (text.size, -text.box[1]), default=None)
    if not head:
        return _Read(slide.number, "", [], "", False)

    def is_label(text: Text) -> bool:
        beside = text.box[1] < head.box[1] + 4 or (text.placeholder == "subtitle" and text.box[1] < 0.3 * height)
        short = len(words(text.text)) <= 8 and len(text.paragraphs) == 1
        column = text.box[3] - text.box[1] > 0.5 * height and text.box[0] >= head.box[2]  # the body, next to its title
        return text is not head and beside and short and not column

    labels = [text for text in loose if is_label(text)]
    lines = len(head.paragraphs) if titles else 1
    rest = [text.text for text in texts if text is not head and text not in labels] + head.paragraphs[lines:]
    body = "\n".join(line for text in rest for line in text.split("\n") if not _FILLER.search(fold(line)))
    distinct = set(words(body))
    if len(distinct) <= _LONGEST_LIST and sum(bool(_hits(cues, body)) for cues in _NAMES.values()) > 2:
        distinct = {word for word in distinct if not _hits(" ".join(_NAMES.values()), word)}  # a list of keywords
    weight = sum(1 if word.isascii() or len(word) > 1 else 0.6 for word in distinct)
    has_content = weight >= _LEAST_WORDS or slide.has_exhibit
    heading = " ".join(head.paragraphs[:lines])
    return _Read(slide.number, heading, [text.text for text in labels], body, has_content)


def _hits(cues: str, text: str) -> int:
    """How many of `cues` are in `text`. In a cue, `*` stands for any ending and `_` for a space."""
    spaced = _spaced(text)
    return len([form for form in _forms(cues) if form in spaced])


@lru_cache(256)
def _spaced(text: str) -> str:
    return " " + " ".join(re.findall(rf"[{HAN}]+|[^\W_{HAN}]+", fold(text))) + " "


@cache
def _forms(cues: str) -> list[str]:
    return [f" {cue} ".replace("* ", "").replace("_", " ") if cue.isascii() else cue for cue in cues.split()]


@cache
def _labels(section: Any) -> set[str]:
    """The section's name in each of the languages that our own decks are made in."""
    return {fold(section_label(section, language)) for language in LANGUAGES}


def _named(slide: _Read) -> set[str]:
    """Words that name three sections or more are a list of keywords, or a menu, and name none."""
    in_heading, in_labels = (
        {
            section
            for section, cues in _NAMES.items()
            if _hits(cues, text) or _labels(section) & {*fold(text).split("\n")}
        }
        for text in (slide.heading, "\n".join(slide.labels))
    )
    named = (in_heading if len(in_heading) < 3 else set()) | (in_labels if len(in_labels) < 3 else set())
    sums_up_a_part = len(named) > 1 and not _hits(
        "conclu* takeaway* 结论 展望", " ".join([slide.heading, *slide.labels])
    )
    return named - {"conclusion"} if sums_up_a_part and _hits("summary 小结", slide.heading) else named


def _is_set_up(slide: _Read) -> bool:
    """How the experiments were run is not what they found."""
    heading = " ".join([slide.heading, *slide.labels])
    topic = len(words(slide.heading)) <= 5 and _hits(_SET_UP, slide.heading)
    return bool(topic) and not _hits("result* finding* 结果", heading)


def _stated(slide: _Read, place: float, from_end: int) -> set[str]:
    found = set()
    for section, cues in _SIGNS.items():
        first, last = _PLACES[section]
        in_title, in_body = _hits(cues, slide.heading), _hits(f"{cues} {_NAMES[section]}", slide.body)
        if section == "results":
            in_title += bool(re.search(r"\d\.\d|\d ?[%×]", slide.heading))
            in_body += bool(re.search(r"\d\.\d|\d ?[%×]", slide.body))
        states = len(words(slide.heading)) >= 3
        placed = first <= place <= last or (section == "conclusion" and from_end <= 2)
        expected = (section == "conclusion" and from_end == 1) or (section == "background" and place == 0)
        if placed and 2 * in_title + in_body + (expected and bool(in_title or states)) >= (
            3 if in_title or states else 5
        ):
            found.add(section)
    return found


def _is_cover(slide: ShownSlide, title: str | None) -> bool:
    """It gives the paper's title in its largest type, or as its subtitle. A translated title can't be checked."""
    texts = sorted(slide.body_and_heading, key=lambda text: -text.size)
    text = " ".join(text.text for text in texts)
    if not texts or len(words(text)) > 200 or _NOT_A_SECTION.fullmatch(fold(texts[0].text)):
        return False
    translated = bool(re.search(f"[{HAN}]", title or "")) != bool(re.search(f"[{HAN}]", texts[0].text))
    if (not title or translated) and not _named(_read(slide)):
        return True
    if not title:
        return len(words(text)) < 40
    lead = " ".join(text.text for text in texts[:3])
    parts = [title, *(part for part in re.split("[:：—]", title) if len(content_words(part)) > 1)]
    return any(len(foreign_words(part, lead)) <= 0.3 * len(content_words(part)) for part in parts)


def _assign(options: dict[str, list[int]], fits: Callable[[int], bool]) -> dict[str, int]:
    """As many sections as possible, each on a slide of its own."""
    owners: dict[int, str] = {}

    def seat(section: str, tried: set[int]) -> bool:
        for slide in sorted(options[section], key=lambda slide: slide in owners):
            if slide not in tried and fits(slide):
                tried.add(slide)
                if slide not in owners or seat(owners[slide], tried):
                    owners[slide] = section
                    return True
        return False

    for section in options:
        seat(section, set())
    return {section: slide for slide, section in sorted(owners.items())}
