import shutil
import subprocess
import sys
import zipfile

from slideproof.base.files import PRODUCT_ROOT

SHIPPED = ["base", "cli", "documents", "experiments", "harness", "protocols", "skills", "validators"]


def test_the_wheel_holds_every_file_of_the_product_and_nothing_else(tmp_path):
    source = tmp_path / "source"
    for name in [*SHIPPED, "tests", "docs"]:
        shutil.copytree(PRODUCT_ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "experiment_protocol.json"):
        shutil.copy(PRODUCT_ROOT / name, source)
    files = (path for name in SHIPPED for path in (source / name).rglob("*") if path.is_file())
    expected = {"experiment_protocol.json", *(path.relative_to(source).as_posix() for path in files)}
    build = "import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])"
    subprocess.run([sys.executable, "-P", "-c", build, tmp_path], cwd=source, check=True, capture_output=True)
    names = zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()
    assert {name.removeprefix("slideproof/") for name in names if ".dist-info/" not in name} == expected
