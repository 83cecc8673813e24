"""The slides that a paper's equations could fill."""

from collections.abc import Iterator

from .claims import Claims, similarity
from .clauses import introduced
from .grammar import has_verb, is_dependent
from .prose import is_clean
from .roles import telling_heading
from .topics import Topic, reweigh


def equation_topics(claims: Claims) -> Iterator[Topic]:
    """The method's early, short equations, with the sentences that introduce them."""
    homes = {sentence.paragraph: index for index, sentence in claims.sentences}
    for rank, equation in enumerate(claims.paper.equations):
        home = homes.get(equation.paragraph)
        if home is None or claims.roles[home] != "method" or claims.paper.sections[home].appendix:
            continue
        heading, lead_in = claims.paper.sections[home].title, claims.vector(equation.lead_in)
        about = claims.vector(f"{equation.lead_in} {equation.text} {heading}")
        own = claims.explaining(equation)
        pool = {
            claim: 0.6 * claim.score
            + similarity(claim.vector, about)
            + 0.6 * similarity(claim.vector, lead_in)
            + (0.4 if claim.paragraph == equation.paragraph else 0.1)
            + 0.55 * (claim in own)
            for claim in (*claims.body, *own)
            if claim.section == home and abs(claim.paragraph - equation.paragraph) <= 1
        }
        size = equation.box[3] - equation.box[1] if equation.box else len(equation.text)
        if pool and size < 110:
            place, pool = (home, max(claim.order for claim in pool)), reweigh(pool, pointer=-0.5)
            leads = {c: score - 0.55 for c, score in pool.items() if c.paragraph == equation.paragraph}
            subject = claims.vector(heading)
            leads = {
                c: s + 1.2 * similarity(c.vector, subject) for c, s in reweigh(leads, glossary=-9, lead_in=0.4).items()
            }
            worth = 0.6 + similarity(about, claims.thesis) + 0.5 / (1 + rank) - size / 400
            name = telling_heading(claims.paper.sections[home])
            called, _ = introduced(equation.lead_in)
            if 30 < len(called) < 104 and is_clean(f"{called}.") and not (has_verb(called) or is_dependent(called)):
                name, leads = called, {}
            elif all("setup" in claim.cues for claim in own):  # nothing that can be quoted says what it is
                worth -= 0.25
                leads = {c: score for c, score in leads.items() if similarity(c.vector, about) > 0.15}
            worth -= 0.25 * (sum(score > 0.4 for score in pool.values()) < 2)  # it would stand bare under its title
            yield Topic("method", place, worth, pool, leads, name, equation, room=230)
