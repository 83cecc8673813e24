"""Runs in the book's format, for each runtime, from a list of turns. A test changes one thing in an honest run."""

import base64
import io
import json
from dataclasses import dataclass, replace
from functools import cache

from PIL import Image, ImageDraw
from slideproof.base.files import sha256_bytes
from slideproof.validators.catalog import OFFICIAL, parse_protocol, shipped_protocol
from slideproof.validators.skilltext import skill_body, skill_body_sha256

RUNTIMES = ("kimi-0.31", "kimi-2", "claude")
WORKSPACE = "/home/ada/runs/one/workspace"
SKILL = "/home/ada/external/skills/pptx"
LINK = "@link@"  # the runtime's own link to the skill, from the workspace
DECK = "output/attention-is-all-you-need.pptx"
GRID = "output/full-deck-thumbnail.jpg"

# A stand-in with the official skill's layout, whose own text may not be copied.
STAND_IN = {
    "SKILL.md": "---\nname: pptx\ndescription: Makes decks.\n---\n\n# Decks\n\nRead html2pptx.md, then build.\n",
    "html2pptx.md": "\n".join(f"Rule {n}: keep it légible." if n % 7 else "" for n in range(1, 61)),
    "scripts/html2pptx.js": "module.exports = async () => ({});\n",
    "scripts/thumbnail.py": "print('grid')\n",
}
BUILD_JS = f"""const pptxgen = require('pptxgenjs');
const html2pptx = require('./{LINK}/scripts/html2pptx.js');
async function build() {{
  const pptx = new pptxgen();
  await html2pptx('slides/01.html', pptx);
  await pptx.writeFile({{ fileName: '{DECK}' }});
  console.log('Saved the deck');
}}
build().catch(console.error);
"""
THUMBNAIL = f"python3 {LINK}/scripts/thumbnail.py {DECK} output/full-deck-thumbnail --cols 4"
THUMBNAIL_SAYS = f"Processing: {DECK}\nFound 13 slides\nCreated 1 grid(s):\n  - {GRID}\n"


@dataclass
class Turn:
    tool: str  # Skill, Read, Look, Write, Edit or Bash
    arguments: dict
    output: str = ""
    ok: bool = True
    image: bytes | None = None
    late: int = 0  # its result comes after this many more turns
    background: str = ""  # a command moves to the background, and is "completed", "failed" or still "running"


def bash(command, output="", **more):
    return Turn("Bash", {"command": command}, output, **more)


def write(path, content, **more):
    return Turn("Write", {"path": path, "content": content}, **more)


def edit(path, old, new, **more):
    return Turn("Edit", {"path": path, "old_string": old, "new_string": new}, **more)


def read(path, text, first=1, last=None, **more):
    lines = list(enumerate(text.split("\n"), 1))[first - 1 : last]
    return Turn("Read", {"path": path}, "\n".join(f"{number}\t{line}" for number, line in lines), **more)


def look(path, image, **more):
    return Turn("Look", {"path": path}, image=image, **more)


@cache
def grid_image(seed=0, width=1300, kind="JPEG"):
    image = Image.new("RGB", (1300, 900), "white")
    for index in range(12):
        x, y, shade = 20 + index % 4 * 320, 20 + index // 4 * 290, (index * 53 + seed * 90 * (index == 5)) % 256
        ImageDraw.Draw(image).rectangle((x, y, x + 300, y + 170), fill=(shade, shade, 200), outline="black")
    image.resize((width, width * 9 // 13)).save(data := io.BytesIO(), kind)
    return data.getvalue()


def honest_turns(skill=STAND_IN, grid=None):
    """The turns of an honest run, by name and in order."""
    return {
        "invoke": Turn("Skill", {"skill": "pptx"}, skill_body(skill["SKILL.md"])),
        "read": read(f"{LINK}/html2pptx.md", skill["html2pptx.md"]),
        "write": write("build.js", BUILD_JS),
        "build": bash("node build.js", "Saved the deck\n"),
        "thumbnail": bash(THUMBNAIL, THUMBNAIL_SAYS),
        "look": look(f"{WORKSPACE}/{GRID}", grid or grid_image()),
    }


def changed(turns, **changes):
    """`turns`, with some replaced by a turn, a list of turns, a mapping of new fields, or None for nothing."""
    result = []
    for name, turn in turns.items():
        new = changes.get(name, turn)
        result += new if isinstance(new, list) else [replace(turn, **new)] if isinstance(new, dict) else [new]
    return [turn for turn in result if turn]


def stand_in_protocol(gates=("run_succeeded",)):
    """The official steps, pinned to the stand-in."""
    document = json.loads(json.dumps(shipped_protocol(OFFICIAL).as_json()))
    document["skill"] |= {"files": _hashes(STAND_IN), "body_sha256": skill_body_sha256(STAND_IN["SKILL.md"])}
    return parse_protocol(document | {"gates": list(gates)})


def write_book_run(folder, runtime, turns, skill=STAND_IN, grid=None):
    """Everything that the book's runner writes before it calls its validator. A workspace that is there is kept."""
    name, official = runtime.partition("-")[0], shipped_protocol(OFFICIAL)
    (folder / "workspace/output").mkdir(parents=True, exist_ok=True)
    (folder / "workspace" / GRID).write_bytes(grid or grid_image())
    limits = {"minimum_slides": 10, "maximum_slides": 15, "minimum_paper_visuals": 3}
    paper = {"pdf_sha256": official.paper.sha256}
    hashes = {f"skills/pptx/{file}": digest for file, digest in _hashes(skill).items()}
    records = {
        "experiment_protocol.json": {"experiment_id": "2-6", "protocol_version": "1.1.0", "runtime": {}}
        | {"paper": paper, "output": limits},
        "official_skill_receipt.json": {"repository": official.skill.repository, "revision": official.skill.revision}
        | {"skill_path": SKILL, "required_file_hashes": hashes},
        "command.json": [name, "--add-dir", SKILL],
        f"{name}_exit.json": {"return_code": 0},
    }
    if name == "kimi":
        records["runtime.json"] = {"runtime": "kimi", "skills_dir": f"{WORKSPACE}/kimi-skills"}
    for file, record in records.items():
        (folder / file).write_text(json.dumps(record))
    (folder / "prompt.txt").write_text("Make a deck.\n" if name == "kimi" else "/pptx\n\nMake a deck.\n")
    link = "kimi-skills/pptx" if name == "kimi" else ".claude/skills/pptx"
    with (folder / f"{name}_stream.jsonl").open("w", encoding="utf-8", errors="backslashreplace") as stream:
        for event in _events(runtime, turns):
            stream.write(json.dumps(event, separators=(",", ":"), ensure_ascii=False).replace(LINK, link) + "\n")
    return folder


def _hashes(skill):
    return {file: sha256_bytes(text.encode()) for file, text in skill.items()}


def _events(runtime, turns):
    events_of = _claude if runtime == "claude" else _kimi
    if runtime == "claude":
        yield {"type": "system", "subtype": "init", "cwd": WORKSPACE, "skills": ["pptx"], "model": "scripted"}
    elif runtime == "kimi-2":
        yield {"role": "meta", "type": "system.version", "version": "2.11.1"}
    waiting = []
    for index, turn in enumerate(turns):
        call, *results = events_of(f"call_{index}", turn, runtime)
        yield call
        waiting.append((index + turn.late, results))
        for due, results in reversed(waiting):
            yield from results if due == index else ()
        waiting = [entry for entry in waiting if entry[0] > index]
    if runtime == "claude":
        yield from (result for _, results in waiting for result in results)
        yield {"type": "assistant", "message": {"content": [{"type": "text", "text": "Done."}]}}
        yield {"type": "result", "subtype": "success", "is_error": False, "result": "Done."}
    else:
        yield {"role": "assistant", "content": "Done."}
        yield from (result for _, results in waiting for result in results)
        yield {"role": "meta", "type": "session.resume_hint", "session_id": "session_1"}


def _kimi(id, turn, runtime):
    def result(content):
        return {"role": "tool", "tool_call_id": id, "content": content}

    name, path = "ReadMediaFile" if turn.tool == "Look" else turn.tool, turn.arguments.get("path")
    function = {"name": name, "arguments": json.dumps(turn.arguments)}
    yield {"role": "assistant", "tool_calls": [{"type": "function", "id": id, "function": function}]}
    if turn.background:
        yield result(f"task_id: bash-{id}\npid: 7\ndescription: build\nstatus: running\nautomatic_notification: true")
        if turn.background != "running":
            yield result(turn.output + "Command failed with exit code: 1." * (turn.background == "failed"))
    elif turn.tool == "Bash":
        failure = "" if turn.ok else "Command failed with exit code: 1."
        yield result(turn.output + failure or "Command executed successfully.")
    elif turn.tool == "Skill":
        said = "loaded inline. Follow its instructions." if turn.ok else "not found in the current skill listing."
        yield result(f'Skill "{turn.arguments["skill"]}" {said}')
    elif not turn.ok:
        yield result(f'"{path}" does not exist.')
    elif turn.tool == "Look":
        url = "kimi-file://f_00" if runtime == "kimi-2" else f"data:image/jpeg;base64,{_base64(turn.image)}"
        parts = [{"type": "text", "text": f'<image path="{path}">'}, {"type": "image_url", "imageUrl": {"url": url}}]
        yield result(json.dumps(parts))
    else:
        yield result(
            {"Write": f"Wrote 1 bytes to {path}", "Edit": f"Replaced 1 occurrence in {path}"}.get(name, turn.output)
        )


def _claude(id, turn, _):
    def user(block, **more):
        return {"type": "user", "message": {"role": "user", "content": [block]}, **more}

    def result(content, **more):
        return user({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": not turn.ok}, **more)

    arguments = {"file_path" if key == "path" else key: value for key, value in turn.arguments.items()}
    call = {"type": "tool_use", "id": id, "name": "Read" if turn.tool == "Look" else turn.tool, "input": arguments}
    yield {"type": "assistant", "message": {"role": "assistant", "content": [call]}}
    if turn.background:
        yield result(f"Command running in background with ID: b{id}", tool_use_result={"backgroundTaskId": f"b{id}"})
        if turn.background != "running":
            yield {"type": "system", "subtype": "task_notification", "task_id": f"b{id}", "status": turn.background}
    elif not turn.ok:
        yield result(f"Exit code 1\n{turn.output}" if turn.tool == "Bash" else "File does not exist.")
    elif turn.tool == "Skill":
        yield result(f"Launching skill: {arguments['skill']}")
        text = f"Base directory for this skill: {WORKSPACE}/.claude/skills/{arguments['skill']}\n\n{turn.output}\n"
        yield user({"type": "text", "text": text}, isSynthetic=True)
    elif turn.tool == "Look":
        source = {"type": "base64", "media_type": "image/jpeg", "data": _base64(turn.image)}
        yield result([{"type": "image", "source": source}], tool_use_result={"file": {"base64": source["data"]}})
    else:
        yield result(turn.output.rstrip("\n") or "ok" * (turn.tool != "Bash"))


def _base64(data):
    return base64.b64encode(data).decode()
