"""The loop, over loopback and on real renders. PowerPoint decks are quick to draw, so most of these use them."""

import json
import re
import signal
import threading
from dataclasses import replace

import pytest
from slideproof.documents.paper import SAMPLE_PAPER, read_paper
from slideproof.experiments.review import Models, ReviewSettings, Rules, audit_review, run_review
from slideproof.experiments.review.brief import DIGEST_BYTES, digest
from slideproof.harness.models import Budget, Hang, ScriptedServer, Status
from slideproof.validators.audit import audit_run
from slideproof.validators.seal import seal

KEY = "made-up-key-0123456789"


def page(number, word="first"):
    points = "\n".join(
        f"- The {word} wording of point {n} on page {number}, in a sentence of some length" for n in "abc"
    )
    return f"###### method\n\n# Page {number} makes its {word} point\n\n{points}"


def deck(pages=7):
    return "\n\n---\n\n".join(["# A talk\n\nAn author", *(page(number) for number in range(2, pages + 1))])


def review(score, *pages):
    issues = [{"page": n, "issue_type": "layout", "severity": "medium", "suggestion": "<b>Reword</b>."} for n in pages]
    return json.dumps({"overall_score": score, "pass": not issues, "issues": issues})


class Model:
    """Faults page 3 with the next of `scores` in each arm, and passes it once they are used up."""

    def __init__(self, scores=(60,), **overrides):
        self.scores, self.overrides, self.seen, self.patches = scores, overrides, {}, 0

    def __call__(self, request):
        turn = request.messages[-1]
        role = "judge" if request.model == "judge" else "review" if turn.images else "patch"
        role = "draft" if turn.text.startswith("<paper>") else role
        if role in self.overrides:
            return self.overrides[role](request)
        if role == "draft":
            return deck()
        if role == "patch":
            self.patches += 1
            return f"=== page 3 ===\n{page(3, 'new' + 'r' * self.patches)}"
        if role == "review" and "3" in re.findall(r"\d+", turn.text):
            looks = self.seen[request.system] = self.seen.get(request.system, 0) + 1
            return review(self.scores[looks - 1], 3) if looks <= len(self.scores) else review(100)
        return review(100 if role == "review" else 88)


def audited(folder):
    result = audit_run(folder)
    assert result.ok
    audit_review(result)
    return result


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("SLIDEPROOF_API_KEY", KEY)
    monkeypatch.chdir(tmp_path)

    def campaign(model, **changes):
        with ScriptedServer(model, key=KEY) as server:
            models = Models("text", "vision", "judge", base_url=server.base_url)
            settings = ReviewSettings(SAMPLE_PAPER, "pptx", rules=Rules(6, 8), models=models)
            done = run_review(replace(settings, **changes), tmp_path / "out")
        assert audited(done.folder).outcome == "reproduced", audited(done.folder).problems
        return done, done.summary, server.requests

    return campaign


def test_the_arms_share_a_draft_and_a_rule_and_differ_only_in_context(run):
    done, summary, requests = run(Model(scores=(60, 70, 80)), max_rounds=5)
    dual, single = summary["dual_agent"], summary["single_agent"]
    assert summary["status"] == "completed"
    assert (done.folder / "dual_round1_deck.pptx").read_bytes() == (
        done.folder / "single_round1_deck.pptx"
    ).read_bytes()
    assert sum(request.messages[-1].text.startswith("<paper>") for request in requests) == 1
    for arm in (dual, single):
        assert (arm["stop"], arm["best_round"], arm["final_quality"]["overall_score"] <= 88) == ("passed", 4, True)
        assert [len(round["pages_shown"]) for round in arm["rounds"]] == [7, 1, 1, 1]
    assert not any(request.images for request in requests if request.model == "text")
    fresh = [request for request in requests if request.system.startswith("You review")]
    assert {len(request.messages) for request in fresh} == {1}
    assert max(len(request.images) for request in fresh) <= 5
    contexts = [call["prompt_tokens"] for call in single["tokens_per_call"]]
    assert contexts == sorted(set(contexts))
    early = [call["prompt_tokens"] for call in dual["tokens_per_call"] if call["round"] <= 1]
    assert dual["peak_context_prompt_tokens"] == max(early) < single["peak_context_prompt_tokens"]
    assert len((done.folder / "calls.jsonl").read_text().splitlines()) == len(requests)
    assert "&lt;b&gt;Reword" in done.page.read_text()


def test_the_judge_is_blind_and_sees_a_shared_slide_once(run):
    _, summary, requests = run(Model())
    judged = [request for request in requests if request.model == "judge"]
    assert sum(len(request.images) for request in judged) == 7 + 1
    assert not re.search("dual|single|proposer|reviewer", "".join(request.text for request in judged))
    assert summary["independent_judge"]["total_tokens"] > 0


def test_the_best_round_is_kept_and_not_the_last(run):
    done, summary, _ = run(Model(scores=(70, 95, 10)), mode="dual")
    assert (summary["dual_agent"]["best_round"], summary["dual_agent"]["stop"]) == (2, "max_rounds")
    assert done.deck.read_bytes() == (done.folder / "dual_round2_deck.pptx").read_bytes()
    assert "single_agent" not in summary


def test_an_unreadable_review_is_asked_for_again(run):
    answers = iter(["Looks great! pass: true", Status(400, "no response_format here"), '{"overall_score": 99}'])
    _, summary, requests = run(Model(review=lambda _: next(answers, review(91))), mode="dual")
    assert summary["dual_agent"]["iteration_scores"] == [91]
    assert "could not be used" in requests[2].messages[-1].text
    assert requests[2].images == requests[1].images


def test_a_review_that_stays_unreadable_is_no_score_and_no_pass(run):
    done, summary, _ = run(Model(review=lambda _: "All fine, 100 points."), mode="dual")
    arm = summary["dual_agent"]
    assert (arm["iteration_scores"], arm["passed"], arm["final_quality"]) == ([None], False, None)
    assert (summary["status"], arm["stop"], done.deck) == ("failed", "unreadable_review", None)


def test_an_unreadable_judge_gives_no_final_quality(run):
    done, summary, _ = run(Model(scores=(), judge=lambda _: "{}"), mode="dual")
    assert (summary["status"], summary["dual_agent"]["final_quality"]) == ("failed", None)
    assert done.deck.is_file()


def test_the_source_is_repaired_before_any_review_is_paid_for(run):
    model = Model(scores=(), draft=lambda _: deck(5), patch=lambda _: f"=== after 5 ===\n{page(6)}")
    _, summary, _ = run(model, mode="dual")
    assert [call["purpose"] for call in summary["dual_agent"]["tokens_per_call"]][:3] == ["draft", "repair", "review"]


def test_a_draft_that_never_passes_the_preflight_is_never_reviewed(run):
    _, summary, requests = run(Model(draft=lambda _: deck(3)))
    assert "the deck has 3 pages" in summary["failure"]
    assert not any(request.images for request in requests)


def test_repeats_give_intervals(run):
    scores = iter([80, 80, 90, 90, 70, 70])
    _, summary, _ = run(Model(scores=(), judge=lambda _: review(next(scores))), repeats=3)
    quality = summary["intervals"]["dual_agent"]["final_quality"]
    assert quality["low"] < quality["value"] == 80 < quality["high"]
    assert summary["intervals"]["dual_minus_single"]["final_quality"] == {"value": 0, "low": 0, "high": 0}


def test_a_campaign_that_the_provider_ends_is_kept_without_its_key(run):
    done, summary, _ = run(Model(patch=lambda _: Status(401, f"bad key {KEY}")), repeats=2)
    assert (summary["status"], len(summary["repeats"]), summary["dual_agent"]["best_round"]) == ("failed", 1, 1)
    assert not any(KEY.encode() in path.read_bytes() for path in done.folder.rglob("*") if path.is_file())


def test_a_budget_ends_the_campaign(run):
    _, summary, requests = run(Model(), budget=Budget(max_tokens=100))
    assert ("--max-tokens" in summary["failure"], len(requests)) == (True, 1)


def test_a_slide_that_does_not_render_is_a_failure_and_costs_no_picture(run, need):
    need("slidev", "bwrap")
    model = Model(scores=(), draft=lambda _: deck() + "\n\n<div>")
    done, summary, _ = run(model, format="slidev", mode="dual", max_rounds=1)
    (round,) = summary["dual_agent"]["rounds"]
    assert (round["pages_shown"], round["pass"]) == ([1, 2, 3, 4, 5, 6], False)
    assert (summary["status"], done.deck) == ("failed", None)


def test_a_campaign_that_ctrl_c_ends_is_sealed_and_audited_as_failed(run):
    def interrupt(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return Hang()

    done, summary, _ = run(Model(patch=interrupt))
    assert (summary["status"], summary["dual_agent"]["best_round"]) == ("interrupted", 1)
    assert audited(done.folder).recorded is False


def _set(path, value):
    def change(summary):
        for entry in (summary, summary["repeats"][0]):
            for key in path[:-1]:
                entry = entry[key]
            entry[path[-1]] = value

    return change


def test_an_audit_works_the_summary_out_again_even_if_it_was_sealed_anew(run, cli):
    done, summary, _ = run(Model(scores=(60, 70)), max_rounds=2)
    assert "reproduced" in cli("audit", done.folder).stdout
    lies = {
        "iteration_scores": _set(["dual_agent", "iteration_scores"], [99, 100]),
        "final_quality.overall_score": _set(["dual_agent", "final_quality", "overall_score"], 100),
        "stop": _set(["dual_agent", "stop"], "passed"),
        "peak_context_prompt_tokens": _set(["single_agent", "peak_context_prompt_tokens"], 90_000),
        "deck_from": _set(["deck_from"], "dual_round1"),
        "leaves out a call": lambda told: told["repeats"][0]["single_agent"]["tokens_per_call"].pop(1),
    }
    for name, lie in lies.items():
        lie(told := json.loads(json.dumps(summary)))
        (done.folder / "comparison_summary.json").write_text(json.dumps(told))
        seal(done.folder, "review")
        assert name in audited(done.folder).problems[0].message
    assert cli("audit", done.folder).returncode == 1
    (done.folder / "comparison_summary.json").write_text(json.dumps(summary))
    done.deck.write_bytes((done.folder / "dual_round1_deck.pptx").read_bytes())
    seal(done.folder, "review")
    assert "deck.pptx is not" in audited(done.folder).problems[0].message


def test_the_digest_of_a_long_paper_is_bounded_and_keeps_every_section():
    paper = read_paper(SAMPLE_PAPER)
    long = replace(paper, sections=tuple(replace(s, sentences=s.sentences * 30) for s in paper.sections[1:]))
    text = digest(long)
    assert DIGEST_BYTES * 0.9 < len(text.encode()) <= DIGEST_BYTES + 20
    assert all(section.sentences[0].text in text for section in long.sections if section.sentences)
