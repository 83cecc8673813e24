"""The words by which each section of a talk is known. `*` stands for any ending and `_` for a space."""

import re
from functools import cache, lru_cache

from .words import fold

# A heading with one of these names the section.
NAMES = {
    "background": """
        background motivat* problem* introduction intro context challenge* preliminaries prior_work existing_method*
        existing_approach* earlier_approach* earlier_work related_work previous_work state_of_the_field status_quo
        research_question* the_gap bottleneck* why_it_matters hintergrund einleitung contexte contexto contesto
        introduccion antecedentes motivacion
        背景 动机 问题 引言 简介 绪论 前言 挑战 相关工作 现状 缘起 起因 痛点 困境 困局 难题 缺陷 不足之处 введение 배경
    """,
    "method": """
        method* approach* architecture* the_model our_model model_overview design algorithm* framework technique*
        proposed proposal solution key_idea* core_idea* main_idea* big_idea how_it_works mechanism* building_blocks
        pipeline implementation metodo* arquitectura
        方法 架构 模型 算法 框架 设计 方案 原理 机制 结构 手法 метод* 방법
    """,
    "results": """
        result* experiment* evaluation* finding* performance benchmark* ablation* evidence outcomes we_found
        they_found does_it_work empirical simulation* ergebnis* risultati
        结果 实验 评估 评测 性能 效果 发现 成果 結果 результат* 결과
    """,
    "conclusion": """
        conclu* takeaway* take_away* take_home summary summing_up recap wrap_up wrapping_up closing outlook
        future_work future_directions next_steps what_next what_s_next final_thoughts final_remarks lessons
        bottom_line to_sum_up what_we_learn* to_remember looking_ahead looking_forward looking_back in_short fazit
        zusammenfassung
        结论 总结 小结 结语 结束语 展望 启示 学到 收获 写在最后 结尾 結論 выводы 결론
    """,
}
# Ordinary headings that could open other slides too, so the slide's place and words must agree.
HINTS = {
    "background": """
        overview purpose* objective* goal* aim aims rationale premise the_question issue* trouble* wrong pain setting
        scene landscape history origin* start* earlier so_far stood state_of_the_art cost* drawback* weakness*
        shortcoming* obstacle* barrier* basics prior_art in_19* in_20* circa
        目的 目标 概述 说起 之前 以前 回顾 起点
    """,
    "method": """
        idea* concept* insight* overview system* technical procedure* formulation recipe blueprint construction
        structure* anatomy inside hood contribution* innovation* we_did they_did
        思想 思路 技术 创新
    """,
    "results": """
        numbers figures analys* validation measurement* observation* in_practice payoff how_well scaling efficiency
        speed effectiveness
        分析 对比 质量
    """,
    "conclusion": """
        so_what what_it_means why_it_matters leads ahead forward reflection* perspective* verdict tl_dr highlight*
        insight* message* big_picture significance synthesis epilogue afterword last_word* in_brief review aftermath
        influence discussion final parting nutshell key_points all_together one_sentence strengths
        schluss* bilan resumen
        讨论 回顾 要点
    """,
}
# What such a slide says, in its title or its body.
SIGNS = {
    "background": """
        why limit* bottleneck* slow* hard difficult* cannot can_t fail* struggl* lack* expensive costly preclud*
        prevent* suffer* existing previous* prior traditional* conventional current* today dominat* dominant before
        however remain* need* problem* challeng* gap inherent* constrain* poor* unknown unclear little sequential*
        ignor* neglect* overlook* rules_out at_a_time one_by_one one_after_another
        局限 瓶颈 难以 无法 现有 传统 不足 然而 困难 限制 缺乏 必须 为什么 为何
    """,
    "method": """
        how propos* introduc* model* layer* encod* decod* stack* comput* consist* compos* replac* map maps combin*
        module* component* step* stage* algorithm* architectur* function* train* network* mechanism* input* output*
        estimat* defin* sampl* built build* uses using works vector* weight* parallel deriv* updat*
        提出 编码 解码 计算 组成 模块 步骤 采用 通过 训练 网络 输入 取代
    """,
    "results": """
        beat* outperform* achiev* improv* reach* surpass* exceed* state_of_the_art sota accura* score* bleu f1
        baseline* faster better best higher lower gain* reduc* cuts wins record* compar* test* dataset* error* table
        generali* quality significant* percent
        优于 超过 超越 达到 提升 提高 准确率 基线 最佳 数据集 降低 刷新
    """,
    "conclusion": """
        future further next plan plans will open* promis* impact* legacy foundation* enough suffic* overall showed
        shown presented demonstrat* contribut* first extend* direction* implication* matter* remember paves lesson*
        changed reshap* alone later since became become* modern inspir* spread basis in_summary in_conclusion
        未来 意义 影响 贡献 表明 奠定 证明 足够 开启
    """,
}


def hits(cues: str, text: str) -> int:
    """How many of `cues` are in `text`."""
    padded = spaced(text)
    return len([form for form in _forms(cues) if form in padded])


@lru_cache(256)
def spaced(text: str) -> str:
    pieces = re.findall(r"[a-z0-9]+|[^\W_a-z0-9]+", fold(text))
    return f" {(' ' if any(len(piece) > 1 for piece in pieces) else '').join(pieces)} "  # S P A C E D letters too


@cache
def _forms(cues: str) -> list[str]:
    return [f" {cue} ".replace("* ", "").replace("_", " ") if cue.isascii() else fold(cue) for cue in cues.split()]
