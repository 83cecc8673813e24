"""The offline environment as an ASGI application, for the tools that start what openenv.yaml names."""

from ....harness.folder import local_runs
from ....harness.options import ModelOptions, RunOptions
from ..workshop import Materials, Workshop
from .episode import Arena
from .guard import Guard, configured_token
from .server import Door, make_app


def __getattr__(name: str) -> Guard:
    if name != "app":
        raise AttributeError(name)
    workshop = Workshop(Materials(run=RunOptions(model=ModelOptions(rehearse=True))))
    return make_app(Arena(workshop, local_runs() / "forge-episodes"), Door(token=configured_token()))
