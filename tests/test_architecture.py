"""The layout holds: imports run one way, and what is declared is what is there."""

import ast
import subprocess
import sys
import tomllib
from importlib import import_module

import pytest
from slideproof.base.files import PRODUCT_ROOT
from slideproof.cli.main import COMMANDS

LAYERS = ["base", "documents", "validators", "harness", "experiments", "cli"]
SOURCES = [path.relative_to(PRODUCT_ROOT) for layer in LAYERS for path in (PRODUCT_ROOT / layer).rglob("*.py")]
PACKAGES = sorted(".".join(["slideproof", *path.parent.parts]) for path in SOURCES if path.name == "__init__.py")


def imported(path):
    """The dotted names that a source file imports, anywhere in it."""
    for node in ast.walk(ast.parse((PRODUCT_ROOT / path).read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = ["slideproof", *path.parts][: -node.level] if node.level else []
            yield from (".".join([*start, *filter(None, [node.module]), alias.name]) for alias in node.names)


def test_imports_run_one_way():
    upward = [
        (str(path), name)
        for path in SOURCES
        for name in imported(path)
        if name.startswith("slideproof.") and LAYERS.index(name.split(".")[1]) > LAYERS.index(path.parts[0])
    ]
    assert upward == []


def test_there_is_one_process_launcher():
    launchers = {str(path) for path in SOURCES if any(name.startswith("subprocess") for name in imported(path))}
    assert launchers == {"base/process.py"}


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((PRODUCT_ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert sorted(listed) == ["slideproof", *PACKAGES]


@pytest.mark.parametrize("package", PACKAGES)
def test_every_exported_name_exists(package):
    module = import_module(package)
    assert module.__doc__ and [name for name in getattr(module, "__all__", []) if not hasattr(module, name)] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_help_imports_no_library(command):
    program = [sys.executable, "-X", "importtime", "-m", "slideproof.cli", command, "--help"]
    done = subprocess.run(program, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.startswith(f"usage: slideproof {command}")
    assert not loaded & {"msgspec", "lxml", "pymupdf", "numpy", "httpx", "rich", "PIL", "pptx"}
