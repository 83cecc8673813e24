import shutil
from pathlib import Path

import pytest
from PIL import Image
from slideproof.documents.outline import read_outline
from slideproof.documents.paper import SAMPLE_PAPER, read_paper

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def sample():
    return read_paper(SAMPLE_PAPER)


@pytest.fixture
def every_kind():
    """An outline with each kind of slide that needs no paper."""
    return read_outline(HERE / "every_kind.json")


@pytest.fixture(scope="session")
def trial(tmp_path_factory):
    """A made-up clinical paper in Markdown, with two images, a table and an equation."""
    folder = tmp_path_factory.mktemp("trial")
    Image.new("RGB", (300, 200), "lightblue").save(folder / "small.jpg")
    Image.linear_gradient("L").resize((900, 500)).save(folder / "curve plot.png")
    return read_paper(shutil.copy(HERE / "trial.md", folder))
