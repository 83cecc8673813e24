"""Everything about a run that can be settled, or refused, before a folder is made or a model is paid."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.errors import InputError, SetupError
from ..base.sandbox import sandbox_problem
from ..validators.catalog import load_protocol
from . import models
from .access import Access, budget, find_access
from .folder import LOCAL_RUNS, check_room, refuse_existing, refuse_inside_run
from .inputs import Inputs, gather_inputs
from .models.meter import Budget
from .options import RunOptions
from .runtimes import RUNTIMES
from .skills import OUR_SKILL
from .stage import check_skill_programs


@dataclass(frozen=True)
class Plan:
    options: RunOptions
    inputs: Inputs
    access: Access
    budget: Budget
    sandboxed: bool

    def remarks(self) -> Iterator[str]:
        """What the user should know before the agent starts."""
        inputs, access = self.inputs, self.access
        if not access.endpoint:
            yield f"This is a {access.source}: no model is called, and nothing is spent."
        if self.options.sandbox and not self.sandboxed:
            yield f"There is no sandbox, which this run does not need: {sandbox_problem()}."
        asked = inputs.protocol.output.minimum_paper_visuals
        judged = "three_source_visuals_embedded_and_documented" in inputs.protocol.gates
        if judged and inputs.paper and (found := len(inputs.paper.visuals)) < asked:
            yield (
                f"The protocol asks for {asked} figures or tables, and {found} were found in the paper. "
                "You get a deck, but that gate may fail."
            )


def preflight(options: RunOptions) -> Plan:
    if options.runtime not in RUNTIMES:
        raise InputError(f"there is no runtime {options.runtime!r}. Choose from: {', '.join(RUNTIMES)}")
    _check_places(options)
    RUNTIMES[options.runtime].locate()
    if options.sign:
        from ..validators.signing import load_private_key

        load_private_key(options.sign)
    rules = load_protocol(options.protocol) if isinstance(options.protocol, str | Path) else options.protocol
    access = find_access(options, rules)
    problem = sandbox_problem() if options.sandbox else None
    _refuse_unconfined(problem, access, options.runtime != "builtin")
    if access.endpoint and not access.login:
        endpoint = models.check_key(access.endpoint)
        access = replace(access, endpoint=endpoint, model=endpoint.model)
    inputs = gather_inputs(options, rules)
    check_skill_programs(inputs.skill)
    spending = budget(options, inputs.protocol, access)
    foreign_skill = inputs.skill is not None and inputs.skill.folder != OUR_SKILL
    _refuse_unconfined(problem, access, foreign_skill or "run_python" in (options.task.tools or ()))
    return Plan(options, inputs, access, spending, options.sandbox and not problem)


def _check_places(options: RunOptions) -> None:
    refuse_existing(options.output)
    check_room(options.output or LOCAL_RUNS)
    if not (deck := options.deck):
        return
    if deck.exists() or deck.suffix.lower() != ".pptx":
        raise InputError(f"--deck needs a new file whose name ends in .pptx, and {deck} is not one")
    if options.output and deck.resolve().is_relative_to(options.output.resolve()):
        raise InputError(f"--deck {deck} lies inside --output, whose seal it would break. Choose another place.")
    refuse_inside_run(deck)
    check_room(deck)


def _refuse_unconfined(problem: str | None, access: Access, runs_any_code: bool) -> None:
    if problem and access.source != "rehearsal" and runs_any_code:
        raise SetupError(
            f"the agent would run on this machine unconfined: {problem}. To accept that, add --no-sandbox."
        )
