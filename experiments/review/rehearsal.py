"""The dry run's model: a script behind the loopback server, which gets the real prompts and pictures."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...base.errors import InputError
from ...documents.paper import Paper
from ...documents.slidev import split_pages
from ...harness.models import Endpoint, Request, ScriptedServer
from .preflight import Rules
from .scripted_proposer import write_draft, write_patch
from .scripted_reviewer import write_review
from .tokens import token_counter

MODEL = "scripted-rehearsal"


@contextmanager
def rehearsal(paper: Paper, rules: Rules, provider: str | None) -> Iterator[tuple[Endpoint, str]]:
    """The scripted model's endpoint, and a sentence on how it counts tokens."""
    draft = write_draft(paper, rules)
    if (pages := len(split_pages(draft))) < rules.min_pages:
        raise InputError(
            f"{paper.path.name} has sentences for {pages} pages only. Rehearse it with --min-pages {pages}."
        )

    def answer(request: Request) -> str:
        turn = request.messages[-1]
        if turn.images:
            return write_review(turn.text, [image.data for image in turn.images])
        return draft if turn.text.startswith("<paper>") else write_patch(turn.text)

    with token_counter(provider) as counter, ScriptedServer(answer, count=counter) as server:
        yield server.endpoint(MODEL, "messages" if provider == "anthropic" else "chat"), counter.method
