import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from slideproof.documents.planner import clauses, grammar, prose
from slideproof.documents.planner.measures import quantity


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("However, caches help [3, 7] when reads repeat (Li et al., 2019).", "Caches help when reads repeat."),
        ("In this paper, we also cut the cost (see Section 4).", "We cut the cost."),
        ("Figure 2 shows that the load falls.", "The load falls."),
        ("The load falls, as shown in Fig. 3.", "The load falls."),
        ("Smoking causes disease¹²,¹³ over 10² days.", "Smoking causes disease over 10² days."),
        ("Thus, mRNA levels rose.", "mRNA levels rose."),
        ("It is not only fast but is also small.", "It is not only fast but is also small."),
        ("From the results we can see that the load falls.", "The load falls."),
        (
            "On large sites, we find that it is fast and that it is small.",
            "On large sites, it is fast and it is small.",
        ),
        ("Our results suggest that the load falls.", "Our results suggest that the load falls."),
        ("The methods tried thus far are slow.", "The methods tried thus far are slow."),
        ("This indicates that the load falls.", "The load falls."),
        ("Large gains can be seen in Figure 3 when reads repeat.", "Large gains can be seen when reads repeat."),
        ("因此，该方法[3]更快。", "该方法更快。"),
    ],
)
def test_tidying(sentence, expected):
    assert prose.tidy(sentence) == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "We follow the training recipe of [12] for every model that we test.",
        "The estimate con- verges after only a few steps of the search.",
        "The rest of this paper is organized in the usual four parts.",
        "Details of the sampler can be found in Section 4.2 of the text.",
        "We minimise the loss in (3) until the weights stop changing.",
        "Code is available at https://example.org for anyone to try out.",
        "The results improve on every task that we have tried and",
    ],
)
def test_debris_is_never_quoted(sentence):
    assert not prose.is_clean(prose.tidy(sentence))


@pytest.mark.parametrize(
    ("sentence", "title"),
    [
        ("We show that caching halves the load on every server.", "Caching halves the load on every server"),
        (
            "Caching reduces the load on every server, which saves money each month.",
            "Caching reduces the load on every server",
        ),
        ("Caching reduces the load on every server, while reads repeat, but not otherwise.", None),
        ("The point is that the slow parts of a request, such as parsing, are done once.", None),
        ("The cache can answer most of the requests without using any of the disks at all.", None),
        ("Although the cache is large on most servers, which is costly, the load falls fast.", None),
    ],
)
def test_a_title_is_a_whole_clause_or_nothing(sentence, title):
    assert clauses.headline(prose.tidy(sentence), 50) == title


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "In contrast to all of the older designs, the cache handles most requests.",
            "The cache handles most requests",
        ),
        ("If all of the reads repeat many times over, the cache handles most requests.", None),
        (
            "The cache handles most of the requests and reduces the load on the disks.",
            "The cache handles most of the requests",
        ),
        (
            "We propose a small shared template cache that needs no tuning by hand.",
            "We propose a small shared template cache",
        ),
        ("We build a template cache, test its speed, and we measure its memory use.", None),
        ("The cache first parses the whole template and then stores the result.", None),
    ],
)
def test_a_cut_leaves_what_is_still_true(sentence, expected):
    assert clauses.shorten(sentence, 45) == expected


@pytest.mark.parametrize(
    ("sentence", "dependent"),
    [
        ("This opens the door to larger caches.", True),
        ("With one server, averaging inhibits this.", True),
        ("Without any tuning, it gave the same curve.", True),
        ("For large caches the metric is the same.", True),
        ("Our method can achieve both goals.", True),
        ("It is hard to measure the load.", False),
        ("This paper studies caches.", False),
    ],
)
def test_a_sentence_that_leans_on_another(sentence, dependent):
    assert grammar.is_dependent(sentence) == dependent


@pytest.mark.parametrize(
    ("caption", "title"),
    [
        ("Load on the six other servers from .", "Load on the six other servers"),
        ("(a)-(f) Recovery times. Lower is better.", "Recovery times"),
        (
            "Load of the cache (dotted line), the disk (dashed line), and the network.",
            "Load of the cache, the disk, and the network",
        ),
        ("Share of all solutions that come within a tenth of the best one found.", None),
    ],
)
def test_a_caption_is_cut_to_a_whole_name(caption, title):
    assert clauses.caption_title(caption, 50) == title


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Errors fell from 9% to 4% in a year.", "4%"),
        ("It scores 28.4 BLEU, better by over 2 BLEU.", "28.4 BLEU"),
        ("Risk was lower (95% CI, 1 to 2).", None),
        ("Savings were between 10 and 30% in 2014.", None),
    ],
)
def test_the_key_number(sentence, expected):
    assert quantity(sentence) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("We propose a template cache (TC), which can answer most requests.", ["TC can answer most requests."]),
        ("We built a cache, and the server is faster than before.", ["The server is faster than before."]),
        ("We build a cache and prove that it is safe.", ["We prove that it is safe."]),
        ("We propose a cache for HTTP, which has many headers.", []),
        ("If reads repeat, the cache fills, and the server is faster.", []),
        ("On small sites the cache fills, and the server is faster.", []),
        ("We built a cache, and the server keeps it warm.", []),
    ],
)
def test_the_rest_of_a_sentence_is_quoted_only_where_it_holds_alone(sentence, expected):
    assert list(clauses.sequels(sentence, 0)) == expected


@pytest.mark.parametrize(
    ("lead_in", "expected"),
    [
        ("The planner minimizes the prediction loss", ("The planner minimizes the prediction loss", True)),
        ("The weight computed at each pixel is given by", ("The weight computed at each pixel", False)),
        ("The final objective becomes", ("", False)),
    ],
)
def test_what_introduces_an_equation(lead_in, expected):
    assert clauses.introduced(lead_in) == expected


def test_a_plain_symbol_is_not_debris():
    assert prose.is_clean("Every realistic model that we tried has q^vol > 0.")
    assert not prose.is_clean("Every realistic model that we tried has q^vol_t+1 > 0.")


WORDS = "However, we show that the cache is fast , which ; by using (Li, 2019) [3] 4.5% Figure 2 and also ( ) ."


@given(st.lists(st.sampled_from(WORDS.split()), max_size=30).map(" ".join))
def test_words_are_only_ever_removed(sentence):
    for text in (prose.tidy(sentence), clauses.headline(sentence, 40, True), clauses.caption_title(sentence, 40)):
        original = iter(re.findall(r"\w+", sentence.lower()))
        assert all(word in original for word in re.findall(r"\w+", (text or "").lower()))
