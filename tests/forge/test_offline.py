"""The executor follows the rules, the evaluator measures the deck, and the optimiser needs true feedback."""

import json
import subprocess
import sys
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from slideproof.base.errors import InputError
from slideproof.documents.deck import apply_edits, edit_deck, new_deck
from slideproof.documents.deck.deck import Deck
from slideproof.documents.deck.lint import lint_deck
from slideproof.experiments.forge.offline.optimiser import revise_rules
from slideproof.experiments.forge.offline.rules import UNSTATED, read_rules, unreadable_rules, write_rules
from slideproof.experiments.forge.proposing import Briefing, shuffle_feedback
from slideproof.experiments.forge.scoring import Evaluator, Opinion, load_reference, load_rubric
from slideproof.experiments.forge.scoring.measure import Reading
from slideproof.experiments.forge.style_files import EXAMPLES_FILE, RULES_FILE, edit_section, replace_file
from slideproof.experiments.forge.tasks import SlideTask, load_tasks
from slideproof.experiments.forge.traits import TRAITS
from slideproof.experiments.forge.workshop import CONSULTING
from support.forge import BASELINE, HYDROGEN, TASKS, make_slide

RUBRIC = load_rubric(CONSULTING / "rubric.json")


def evaluator(reference=CONSULTING / "reference.pptx"):
    return Evaluator(RUBRIC, load_reference([reference]))


def with_rules(changes):
    return BASELINE | {RULES_FILE: write_rules(BASELINE[RULES_FILE], changes)}


def climb(judge, folder, shuffled=False):
    """The files after eight rounds, and the test score before and after."""

    def scores(files, tasks):
        return [judge.score(make_slide(files, task, folder / "slide.pptx"), task) for task in tasks]

    def mean(found):
        return fmean(score.total for score in found)

    train = [TASKS["train"][index] for index in (0, 1, 3)]
    files, now, rejected = BASELINE, scores(BASELINE, train), []
    for round in range(8):
        told = shuffle_feedback(now, str(round)) if shuffled else now
        edited = revise_rules(Briefing(files, [score.as_json() for score in told], rejected))
        then = scores(edited, train)
        files, now, rejected = (edited, then, []) if mean(then) > mean(now) else (files, now, [*rejected, ""])
    return files, mean(scores(BASELINE, TASKS["test"])), mean(scores(files, TASKS["test"]))


def test_feedback_takes_the_baseline_to_the_goal_with_clean_slides(tmp_path):
    files, before, after = climb(evaluator(), tmp_path)
    assert before < 80 and after >= 95
    for task in (task for tasks in TASKS.values() for task in tasks):
        assert lint_deck(make_slide(files, task, tmp_path / "slide.pptx")) == [], task.id


def test_shuffled_feedback_does_not(tmp_path):
    assert climb(evaluator(), tmp_path, shuffled=True)[2] < 80


def test_a_dark_deck_defines_another_style(tmp_path):
    text = {"font": "Times New Roman", "color": "#F2EFE6", "align": "left"}
    shapes = [
        {"type": "rect", "box": [0, 0, 720, 90], "fill": "#5A1020", "line": "none"},
        {"type": "text", "box": [60, 20, 660, 80], "text": "ANNUAL REVIEW", "size": 30, **text},
        {"type": "text", "box": [60, 120, 400, 400], "text": "Sales rose\nCosts fell", "size": 14, **text},
        {"type": "ellipse", "box": [450, 150, 650, 350], "fill": "#E8B931", "line": "none"},
    ]
    slide = {"op": "add_slide", "layout": "Blank", "background": "#101418", "shapes": shapes}
    apply_edits(deck := new_deck(), [{"op": "set_deck", "size": [720, 540]}, slide])
    deck.save(tmp_path / "dark.pptx")
    files, before, after = climb(evaluator(tmp_path / "dark.pptx"), tmp_path)
    rules = read_rules(files[RULES_FILE])
    assert before < 70 and after >= 95
    assert (rules["slide shape"], rules["title case"], rules["title band"]) == ("4:3", "upper", True)


@pytest.mark.parametrize("name", ["poi-aptia", "poi-60810", "glimpse-real-financial-report"])
def test_other_peoples_decks_define_styles(corpus, tmp_path, name):
    _, before, after = climb(evaluator(corpus / f"decks/{name}.pptx"), tmp_path)
    assert after > max(90, before + 15)


def test_a_template_with_no_slides_defines_a_style(tmp_path):
    new_deck().save(tmp_path / "template.potx")
    assert load_reference([tmp_path / "template.potx"]).targets["title font"] == "Calibri"


def test_every_rule_shows_in_the_saved_deck(tmp_path):
    rules = {name: not read_rules(BASELINE[RULES_FILE]).get(name) for name in TRAITS if TRAITS[name].kind == "switch"}
    rules |= {"slide shape": "16:10", "side margin": 60, "title size": 22, "body size": 13}
    rules |= {"title font": "Cambria", "body font": "Arial", "title wording": "message", "title alignment": "right"}
    rules |= {"title case": "upper", "background colour": "#FFFDF0", "band colour": "#203040"}
    rules |= {"title colour": "#FFEEDD", "text colour": "#112233", "accent colour": "#006644"}
    seen = {}
    for task in (TASKS["train"][3], TASKS["train"][1]):
        seen |= Reading(Deck.open(make_slide(with_rules(rules), task, tmp_path / "s.pptx")).slide(1)).look()
    assert {name: seen[name] for name in rules} == rules


def test_an_example_overrides_the_rules_for_its_kind_alone(tmp_path):
    files = edit_section(BASELINE, EXAMPLES_FILE, "Timelines", "- Background color: ivory")
    decks = [make_slide(files, task, tmp_path / f"{task.id}.pptx") for task in TASKS["train"][:2]]
    assert [Reading(Deck.open(deck).slide(1)).background for deck in decks] == ["#FFFFF0", "#F4F1FA"]


def test_a_task_with_only_a_brief_gets_a_slide(tmp_path):
    task = SlideTask("bare", "Explain why the team should adopt code review.")
    assert evaluator().score(make_slide(BASELINE, task, tmp_path / "s.pptx"), task).total > 0


def test_too_much_content_is_drawn_and_faulted(tmp_path):
    task = SlideTask("full", "A long history", exhibit="timeline", rows=[[1990 + n, "An event"] for n in range(40)])
    deck = make_slide(with_rules({"slide shape": "4:3", "side margin": 120}), task, tmp_path / "s.pptx")
    assert "The fit has a fault" in "".join(evaluator().score(deck, task).as_json()["weaknesses"])


@pytest.mark.parametrize(
    ("change", "check"),
    [
        ({"text": "A point that goes on and on. " * 60}, "fit"),
        ({"size": 4}, "legibility"),
        ({"color": "#F4F1FA"}, "contrast"),
    ],
)
def test_a_slide_that_cannot_be_read_loses_a_quarter_of_its_score(tmp_path, change, check):
    judge, deck = evaluator(), make_slide(BASELINE, HYDROGEN, tmp_path / "s.pptx")
    before = judge.score(deck, HYDROGEN)
    (points,) = [shape.id for shape in Deck.open(deck).slide(1).shapes() if shape.name == "Points"]
    edit_deck(deck, [{"op": "update", "slide": 1, "shapes": [{"id": points, **change}]}])
    after = judge.score(deck, HYDROGEN)
    assert after.total < 0.8 * before.total and after.remarks[0].criterion == check


def test_feedback_names_no_target_and_the_total_is_our_sum(tmp_path):
    judge = evaluator()
    told = judge.score(make_slide(BASELINE, HYDROGEN, tmp_path / "s.pptx"), HYDROGEN).as_json()
    words = json.dumps(told["weaknesses"])
    assert [target for target in ("#0B2545", "#1273DE", "Georgia", "Arial", "25 pt") if target in words] == []
    assert judge.reference.targets["accent colour"] == "#0B2545" and "The accent colour (#7C5CD6) is" in words
    assert list(told["scores"]) == list(RUBRIC) and told["total"] == pytest.approx(sum(told["scores"].values()))


def test_the_score_follows_the_file(tmp_path):
    judge, deck = evaluator(), make_slide(BASELINE, HYDROGEN, tmp_path / "s.pptx")
    before = judge.score(deck, HYDROGEN)
    edit_deck(deck, [{"op": "replace_text", "find": "2035", "replace": "soon"}])
    assert judge.score(deck, HYDROGEN).scores["data_presentation"] < before.scores["data_presentation"]
    deck.write_bytes(b"not a deck")
    assert judge.score(deck, HYDROGEN).total == judge.score(tmp_path / "none.pptx", HYDROGEN).total == 0


def test_with_images_alone_the_judge_decides_the_style(tmp_path):
    from PIL import Image

    Image.new("RGB", (64, 36), "navy").save(tmp_path / "look.jpg")
    judge, deck = evaluator(tmp_path / "look.jpg"), make_slide(BASELINE, HYDROGEN, tmp_path / "s.pptx")
    low, high = (
        judge.score(deck, HYDROGEN, lambda *_, m=m: Opinion(dict.fromkeys(RUBRIC, m), [], [], "")) for m in (0, 10)
    )
    assert low.total < 25 and high.total > 95


def test_rules_are_read_as_people_write_them():
    text = "* **Title color:** #abc\n2. Body size = 14pt\n- Title font: `Georgia`, serif\n- Page number: On\n- Be bold"
    assert read_rules(text) == {
        "title colour": "#AABBCC",
        "body size": 14,
        "title font": "Georgia",
        "page number": True,
    }
    assert unreadable_rules(text + "\nTitle size: big") == ["- Be bold", "Title size: big"]


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ("Side margin: 0.5 in", 36),
        ("Side margin: 1,27 cm", 36),
        ("Side margin: 48px", 36),
        ("Side margin: 36 in all layouts", 36),
        ("Side margin: 12.5%", None),
        ("Accent color: 0b2545", "#0B2545"),
    ],
)
def test_a_rule_may_have_other_units(rule, value):
    assert next(iter(read_rules(rule).values()), None) == value


@given(st.text(), st.sets(st.sampled_from(sorted(UNSTATED))))
def test_written_rules_are_read_back(text, names):
    changes = {name: UNSTATED[name] for name in names}
    assert read_rules(write_rules(text, changes)) == read_rules(text) | changes


@given(st.sampled_from(sorted(TRAITS)), st.text())
def test_any_rule_can_be_drawn(name, value):
    from slideproof.experiments.forge.offline.layout import design_slide

    assert design_slide(HYDROGEN, UNSTATED | read_rules(f"- {name}: {value}"))["shapes"]


def test_a_section_ends_at_the_next_heading_of_its_rank():
    files = BASELINE | {RULES_FILE: "# T\n## A\nold\n```\n## B\n```\n### A1\nold\n## C\nkept\n## C\n"}
    assert edit_section(files, RULES_FILE, "## a", "new")[RULES_FILE] == "# T\n## A\n\nnew\n\n## C\nkept\n## C\n"
    for heading, message in (("B", "no sections"), ("C", "2 sections")):
        with pytest.raises(InputError, match=message):
            edit_section(files, RULES_FILE, heading, "new")
    with pytest.raises(InputError, match="limit of 32 KiB"):
        replace_file(files, RULES_FILE, "x" * 40_000)


def test_tasks_are_split_the_same_in_any_order(tmp_path):
    tasks = [{"id": f"t{n}", "brief": f"Topic {n}"} for n in range(7)]
    (tmp_path / "a.json").write_text(json.dumps(tasks))
    (tmp_path / "b é.json").write_text(json.dumps(tasks[::-1], indent=1).replace("\n", "\r\n"), encoding="utf-8-sig")
    assert load_tasks(tmp_path / "a.json") == load_tasks(tmp_path / "b é.json")


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ([{"id": "a", "brief": "x"}, {"id": "b", "brief": "x"}], "repeats the id or the content"),
        ([{"id": "a", "brief": "x"}], "0 validation tasks"),
        ([{"id": "a", "brief": "x\0"}], "U.0000"),
        ([{"id": "a", "brief": "x\ud83d"}], "U.D83D"),
        ([{"id": "Q1 résultats", "brief": "x"}], "such as q1-results"),
        ([{"id": "a", "brief": "x", "exhibit": "bar", "rows": [["k", "v"], ["a", "b"]]}], "numbers"),
        ([{"id": "a", "brief": "x", "exhibit": "pie"}], "Choose from: column"),
        ([{"id": "a", "brief": "x" * 40_000}], "limit"),
        ([{"id": f"t{n}", "brief": "x"} for n in range(1001)], "limit is 1000"),
    ],
)
def test_bad_tasks_are_refused(tmp_path, tasks, message):
    (tmp_path / "tasks.json").write_text(json.dumps(tasks))
    with pytest.raises(InputError, match=message):
        load_tasks(tmp_path / "tasks.json")


@pytest.mark.parametrize(("dimension", "message"), [({"points": 90}, "add up to 90"), ({"measured": {"x": 1}}, "'x'")])
def test_bad_rubrics_are_refused(tmp_path, dimension, message):
    (tmp_path / "rubric.json").write_text(json.dumps({"all": {"points": 100, "question": "?"} | dimension}))
    with pytest.raises(InputError, match=message):
        load_rubric(tmp_path / "rubric.json")


def test_the_skills_own_example_builds_with_no_findings(tmp_path):
    skill = CONSULTING / "skill"
    (tmp_path / "slide.json").write_text((skill / "SKILL.md").read_text().split("```json")[1].split("```")[0])
    command = [sys.executable, skill / "scripts/build_slide.py", "slide.json", "--check"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "No findings." in done.stdout and (tmp_path / "output/slide.png").is_file(), done.stdout + done.stderr
