"""Loading protocols: the ones that ship with the product, and an auditor's own."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import msgspec

from ..base.errors import InputError
from ..base.files import PRODUCT_ROOT, read_json
from .gates import GATES
from .protocol import Protocol

OFFICIAL = "2-6"
PAPER_DECK = "paper-deck"
PAPER_DECK_MARKDOWN = "paper-deck-markdown"
PPTX_ANY_PAPER = "pptx"


@cache
def _shipped() -> list[dict[str, Any]]:
    files = [PRODUCT_ROOT / "experiment_protocol.json", *(PRODUCT_ROOT / "protocols").glob("*.json")]
    documents = [read_json(file) for file in files if file.name != "schema.json"]
    return sorted(documents, key=lambda document: [int(part) for part in document["protocol_version"].split(".")])


def _find(experiment_id: str, version: str | None) -> dict[str, Any] | None:
    versions = [document for document in _shipped() if document["experiment_id"] == experiment_id]
    return next((document for document in reversed(versions) if version in (None, document["protocol_version"])), None)


def _flattened(document: dict[str, Any]) -> dict[str, Any]:
    """`"extends": "ID"` or `"ID@VERSION"` starts from a shipped protocol, whose top-level keys are then replaced."""
    own = {key: value for key, value in document.items() if key not in ("extends", "$schema")}
    if "extends" not in document:
        return own
    name, _, version = str(document["extends"]).partition("@")
    if (parent := _find(name, version or None)) is None:
        raise InputError(f"$.extends: no shipped protocol is called {document['extends']!r}")
    return _flattened(parent) | own


@cache
def shipped_protocol(experiment_id: str, version: str | None = None) -> Protocol:
    """A protocol that ships with the product, in its newest version unless one is named."""
    if (document := _find(experiment_id, version)) is None:
        raise InputError(f"no protocol {experiment_id!r}{f' of version {version}' if version else ''} is shipped")
    return msgspec.convert(_flattened(document), Protocol)


def is_book_protocol(document: object) -> bool:
    """The book's protocols describe their steps in prose, and keep the skill's pin under `runtime`."""
    return isinstance(document, dict) and "runtime" in document and "steps" not in document


def load_protocol(path: Path | str) -> Protocol:
    """The protocol in a file, or the shipped one of that name. An `InputError` lists each mistake with its path."""
    if not Path(path).is_file() and _find(str(path), None):
        return shipped_protocol(str(path))
    document = read_json(Path(path))
    try:
        return parse_protocol(document)
    except InputError as error:
        raise InputError(f"{path} is not a valid protocol:\n{error}") from error


def parse_protocol(document: Any) -> Protocol:
    if not isinstance(document, dict):
        raise InputError("$: a protocol is a JSON object")
    document = _from_book(document) if is_book_protocol(document) else _flattened(document)
    try:
        protocol = msgspec.convert(document, Protocol)
    except msgspec.ValidationError as error:
        raise InputError("\n".join(_schema_mistakes(document)) or str(error)) from error
    if mistakes := list(_mistakes(protocol)):
        raise InputError("\n".join(mistakes))
    return protocol


def _from_book(book: dict[str, Any]) -> dict[str, Any]:
    """The fifteen gates, with the paper and the limits of a protocol in the book's form."""
    document = shipped_protocol(OFFICIAL).as_json() | {"experiment_id": book.get("experiment_id")}
    limits = ("minimum_slides", "maximum_slides", "minimum_paper_visuals")
    for part, keys in {"paper": ("title", "pdf_sha256"), "output": limits}.items():
        if not isinstance(given := book.get(part), dict):
            raise InputError(f"$.{part}: an object is required")
        document[part] = document[part] | {key: given[key] for key in keys if key in given}  # pyright: ignore
    return document


def protocol_schema() -> dict[str, Any]:
    """The JSON Schema of a protocol file. protocols/schema.json is a copy for editors."""
    definitions = msgspec.json.schema(Protocol)["$defs"]
    root = definitions.pop("Protocol")
    root["properties"] |= {"$schema": {"type": "string"}, "extends": {"type": "string"}}
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": definitions}
    return json.loads(json.dumps(schema))


def _schema_mistakes(document: dict[str, Any]) -> Iterator[str]:
    from jsonschema import Draft202012Validator

    def deepest(errors: Any) -> Iterator[Any]:
        for error in errors:
            causes = [cause for cause in error.context if cause.validator_value != "null"]
            yield from deepest(causes) if causes else [error]

    for error in deepest(Draft202012Validator(protocol_schema()).iter_errors(document)):
        yield f"{error.json_path}: {error.message}"


def _mistakes(protocol: Protocol) -> Iterator[str]:
    """What a schema cannot say."""
    if not protocol.steps and not protocol.gates:
        yield "$.gates: a protocol needs at least one step or gate"
    if protocol.output.minimum_slides > protocol.output.maximum_slides:
        yield "$.output.minimum_slides: it is above maximum_slides"
    for index, name in enumerate(protocol.gates):
        if name not in GATES:
            yield f"$.gates[{index}]: {name!r} is not one of {', '.join(GATES)}"
        elif GATES[name].needs and getattr(protocol, GATES[name].needs) is None:
            yield f"$.gates[{index}]: {name} needs a $.{GATES[name].needs}"
    taken, pins = set(GATES), protocol.skill.files if protocol.skill else {}
    for index, step in enumerate(protocol.steps):
        if step.gate in taken:
            yield f"$.steps[{index}].gate: the name {step.gate!r} is taken"
        taken.add(step.gate)
        if step.do in ("read", "run", "look") and not step.file:
            yield f"$.steps[{index}].file: a {step.do} step needs one"
        elif step.do != "look" and protocol.skill is None:
            yield f"$.steps[{index}]: a {step.do} step needs a $.skill"
        elif step.do != "look" and pins and (step.file or "SKILL.md") not in pins:
            yield f"$.steps[{index}].file: {step.file or 'SKILL.md'} has no pin in $.skill.files"
    known = protocol.placeholders()
    for index, line in enumerate(protocol.prompt):
        for name in Template(line).get_identifiers():
            if name not in known:
                yield f"$.prompt[{index}]: ${name} is not one of {', '.join('$' + key for key in known)}"
