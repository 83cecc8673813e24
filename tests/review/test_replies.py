import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from slideproof.documents.slidev import Page, join_pages
from slideproof.experiments.review import Rules, prompts
from slideproof.experiments.review.preflight import preflight
from slideproof.experiments.review.replies import Unreadable, apply_patch, read_deck
from slideproof.experiments.review.reviews import Issue, Review, deck_review, opinions, read_review

CODE = "# Code\n\n```yaml\na: 1\n---\n# not a title\n```\n\nAfter the fence"
DECK = [Page("# One"), Page(CODE), Page("# Three\n\n```\nlast\n```")]


@pytest.mark.parametrize(
    "wrapping",
    [
        "{}",
        "Here it is:\n\n{}",
        "```markdown\n{}```",
        "Sure!\n````md\n{}````\nEnjoy.",
        "```\n{}",
        "<think># x</think>{}",
    ],
)
def test_a_deck_keeps_its_code_fences_however_it_is_wrapped(wrapping):
    reply = wrapping.format(join_pages(DECK))
    assert read_deck(reply) == read_deck(reply.replace("\n", "\r\n")) == DECK


def test_pages_with_no_blank_line_after_the_rule_are_not_lost():
    assert read_deck("# a\n---\n# b\n---\n# c") == [Page("# a"), Page("# b"), Page("# c")]


def test_a_model_sets_only_a_pages_layout():
    reply = "---\ntheme: ../x\nlayout: cover\n---\n# a\n\n---\nsrc: /etc/x.md\nhide: true\n---\n# b"
    assert read_deck(reply) == [Page("# a", "layout: cover"), Page("# b")]


def test_a_patch_counts_pages_as_they_were():
    patch = f"=== delete 1 ===\n=== after 1 ===\n# New\n\n---\n\n# Newer\n=== page 3 ===\n{CODE}"
    assert apply_patch(DECK, patch) == [Page("# New"), Page("# Newer"), DECK[1], Page(CODE)]


@pytest.mark.parametrize("patch", ["Done!", "=== delete 9 ===", "=== page 2 ===\n", "# A page with no number"])
def test_an_unusable_patch_is_refused(patch):
    with pytest.raises(Unreadable):
        apply_patch(DECK, patch)


PIECES = ["=== page 2 ===", "=== after 0 ===", "```", "````", "---", "", "# T", "- b", "<!--", "<li>", "a: 1", "![](x)"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=14).map("\n".join))
def test_a_patch_that_passes_the_preflight_is_written_as_the_same_pages(reply):
    from slideproof.documents.slidev import split_pages

    with suppress(Unreadable):
        pages = apply_patch(DECK, reply)
        assert preflight(pages, Rules(1, 99), []) or split_pages(join_pages(pages)) == pages


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("# T\n\n- a\n  - b\n- c\n\n1. d\n2. e", "5 bullets"),
        ("# T\n\n<ul>" + "<li>a</li>" * 5 + "</ul>", "5 bullets"),
        ("# T\n\n![](/figure-1.png)\n\n- a", "page of its own"),
        ("# T\n\n![](/figure-1.png) ![](/figure-1.png)", "page of its own"),
        ('# T\n\n<img src="https://example.com/a.png">', "not one of the paper's"),
        ('# T\n\n<img :src="made.up">', "not one of the paper's"),
        ("# T\n\n```\nopen", "never closed"),
        ("just words", "title"),
    ],
)
def test_the_preflight_names_the_page_and_its_problem(body, problem):
    ((page, text),) = preflight([Page("# Cover"), Page(body)], Rules(2, 2), ["/figure-1.png"])
    assert (page, problem in text) == (2, True)


def test_the_preflight_wants_18_to_20_pages_and_sees_no_bullets_in_code():
    page = Page("# T\n\n- a\n\n```\n" + "- x\n" * 9 + "![](x.png)\n```")
    assert [not preflight([page] * count, Rules(), []) for count in (17, 18, 20, 21)] == [False, True, True, False]


ISSUE = {"page": 2, "issue_type": "layout", "severity": "high", "suggestion": "Move it."}
REVIEW = {"overall_score": 80, "pass": False, "issues": [ISSUE]}


@pytest.mark.parametrize(
    "change",
    [
        {"overall_score": 101},
        {"overall_score": "high"},
        {"overall_score": True},
        {"overall_score": float("nan")},
        {"pass": "false"},
        {"issues": []},
        {"issues": "none"},
        {"issues": [ISSUE | {"page": 7}]},
        {"issues": [ISSUE | {"severity": "fatal"}]},
        {"issues": [ISSUE | {"issue_type": "ugly"}]},
    ],
)
def test_a_review_with_one_thing_wrong_is_unreadable(change):
    assert read_review(f"```json\n{json.dumps(REVIEW)}\n```", [1, 2]).overall_score == 80
    with pytest.raises(Unreadable):
        read_review(json.dumps(REVIEW | change), [1, 2])


def test_repeating_the_prompt_is_no_review():
    with pytest.raises(Unreadable):
        read_review(prompts.REVIEWER, [1])


def test_batches_add_up_and_a_mended_page_wins_back_its_share():
    first = opinions(Review(70, True, [Issue(2, "layout", "high", "x")]), [1, 2, 3])
    second = opinions(Review(90, True, []), [4])
    whole = deck_review([*first.values(), second[4]], [])
    assert (whole.overall_score, whole.passed) == (75, False)  # a high issue overrules the reviewer's own "pass"
    mended = deck_review([first[1], second[4], first[3], second[4]], [])
    assert (mended.overall_score, mended.passed) == (95, True)
