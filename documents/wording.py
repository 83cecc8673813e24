"""The few words that a deck adds to the paper's own, in each language that we have them for."""

from .outline import SECTIONS, Section

# Each row: the language's names; the sections, in the order of `SECTIONS`.
LANGUAGES = {
    "en": ("english", "Overview, Background, Method, Results, Discussion, Conclusion"),
    "zh": ("chinese mandarin 中文", "概述, 研究背景, 研究方法, 实验结果, 讨论, 结论"),
    "ja": ("japanese 日本語", "概要, 背景, 手法, 結果, 考察, 結論"),
    "ko": ("korean 한국어", "개요, 배경, 방법, 결과, 논의, 결론"),
    "de": ("german deutsch", "Überblick, Hintergrund, Methode, Ergebnisse, Diskussion, Fazit"),
    "fr": ("french français", "Aperçu, Contexte, Méthode, Résultats, Discussion, Conclusion"),
    "es": ("spanish español", "Resumen, Contexto, Método, Resultados, Discusión, Conclusión"),
    "pt": ("portuguese português", "Visão geral, Contexto, Método, Resultados, Discussão, Conclusão"),
    "it": ("italian italiano", "Panoramica, Contesto, Metodo, Risultati, Discussione, Conclusioni"),
}


def language_code(language: str) -> str | None:
    """ "de" for "de-AT", "German" or "Deutsch"; None for a language that is not listed."""
    words = set(language.lower().replace("_", "-").partition("-")[0].split())
    return next((code for code, (names, _) in LANGUAGES.items() if words & {code, *names.split()}), None)


def section_label(section: Section, language: str = "en") -> str:
    """The small label above a slide's title. English, where the language is not listed."""
    return LANGUAGES[language_code(language) or "en"][1].split(", ")[SECTIONS.index(section)]
