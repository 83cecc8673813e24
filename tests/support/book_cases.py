"""Honest varieties of a run, and runs with one defect each. A case is the changes to make to the honest turns."""

# ruff: noqa: E501

from .book_runs import (
    BUILD_JS,
    DECK,
    GRID,
    LINK,
    SKILL,
    STAND_IN,
    THUMBNAIL,
    THUMBNAIL_SAYS,
    WORKSPACE,
    Turn,
    bash,
    edit,
    grid_image,
    look,
    read,
    write,
)

LIBRARY, GUIDE, SCRIPT = f"{LINK}/scripts/html2pptx.js", f"{LINK}/html2pptx.md", f"{LINK}/scripts/thumbnail.py"
REQUIRE = f"require('./{LIBRARY}')"
SAVED = "Saved the deck\n"
CRASH = f"Error: slide 1 overflows\n    at html2pptx ({SKILL}/scripts/html2pptx.js:9:1)\n    at build (build.js:5:3)\n"
ARGS = f"{DECK} output/full-deck-thumbnail"
INVOKED, LOADED, READ = "pptx_skill_invoked", "skill_md_loaded", "html2pptx_guide_loaded"
BUILT, GRIDDED, SEEN = "official_html2pptx_used", "official_thumbnail_used", "thumbnail_visually_inspected"


def script(old, new):
    assert old in BUILD_JS
    return {"write": write("build.js", BUILD_JS.replace(old, new))}


def built_by(command, output=SAVED, **more):
    return {"build": bash(command, output, **more)}


def only(command, output=SAVED):
    return {"write": None, "build": bash(command, output)}


def gridded_by(command, output=THUMBNAIL_SAYS, **more):
    return {"thumbnail": bash(command, output, **more)}


def honest_cases(turns, guide):
    lines, local = guide.split("\n"), BUILD_JS.replace(REQUIRE, "require('./html2pptx')")

    def before_build(*first):
        return {"build": [*first, turns["build"]]}

    def after_build(*then):
        return {"build": [turns["build"], *then]}

    return {
        "plain": {},
        "skill loaded with its front matter": {"invoke": {"output": STAND_IN["SKILL.md"]}},
        "script written through a Python file": {
            "write": bash(f"python3 - <<'E'\nwith open('build.js', 'w') as f:\n    f.write({BUILD_JS!r})\nE")
        },
        "guide without numbers": {"read": {"output": guide}},
        "skill called twice": {"invoke": [Turn("Skill", {"skill": "ppt"}, ok=False), turns["invoke"], turns["invoke"]]},
        "guide by its real path": {"read": read(f"{SKILL}/html2pptx.md", guide)},
        "guide in overlapping pages": {"read": [read(GUIDE, guide, 30), read(GUIDE, guide, 1, 35)]},
        "guide after a wrong path": {"read": [read("html2pptx.md", "", ok=False), turns["read"]]},
        "guide with CRLF": {"read": read(GUIDE, guide.replace("\n", "\r\n"))},
        "guide with a note": {"read": {"output": turns["read"].output + "\n<system>End of file.</system>"}},
        "guide by cat": {"read": bash(f"(cd {SKILL} && cat html2pptx.md)", guide)},
        "guide by cat -n": {"read": bash(f"cat -n {GUIDE}", turns["read"].output)},
        "guide amid other output": {"read": bash(f"ls {LINK}; cat {GUIDE}; echo; pwd", f"a\nb\n{guide}\n/x\n")},
        "guide by head, sed and tail": {
            "read": [
                bash(f"head -n 14 {GUIDE}", "\n".join(lines[:14]) + "\n"),
                bash(f"sed -n '15,40p' {GUIDE}", "\n".join(lines[14:40]) + "\n"),
                bash(f"cat {GUIDE} | tail -n +41", "\n".join(lines[40:])),
            ]
        },
        "guide early and again": {"invoke": [turns["read"], turns["invoke"]]},
        "results out of order": {"read": {"late": 1}, "build": {"late": 1}, "thumbnail": {"late": 1}},
        "result after the answer": {"build": {"late": 9}},
        "library run directly": only(f"node {LIBRARY} slides {DECK}", ""),
        "library run directly, and the deck patched": only(f"node {LIBRARY} slides {DECK} && python3 fix.py {DECK}", ""),
        "library only required": {"write": write("build.js", f"const html2pptx = {REQUIRE};\n")} | built_by("node build.js", ""),
        "library tried, then called": before_build(bash(f'node -e "{REQUIRE}"')),
        "a warning that speaks of failure": script("console.error", "e => process.exit(1)") | built_by("node build.js", "a font failed to load\n"),
        "a count of no failures": built_by("node build.js | tail", "built: 13, failed: 0\n"),
        "status printed": built_by('node build.js > log 2>&1; echo "exit=$?"', "exit=0\n"),
        "status kept for the exit": built_by("node build.js &>/dev/null; rc=$?; ls; exit $rc", "a"),
        "left running, and its log shown later": {"build": [bash("nohup node build.js > log 2>&1 &"), bash("sleep 40; cat log", SAVED)]},
        "guide by pages that lose blank lines": {"read": [bash(f"awk 'NR<28' {GUIDE}", "\n".join(lines[:27])), bash(f"tail -33 {GUIDE}", "\n".join(lines[27:]).lstrip("\n"))]},
        "require of the first path that exists": script(REQUIRE, f"require(['./h.js', './{LIBRARY}'].find(p => fs.existsSync(p)))"),
        "require under another name": script(f"const html2pptx = {REQUIRE}", f"const load = createRequire(import.meta.url), html2pptx = load('./{LIBRARY}')"),
        "grid by a path that is found": gridded_by(f'PY=$(command -v python3 || command -v python); "$PY" "$(find -L {LINK} -name thumbnail.py)" {ARGS}'),
        "grid by a command in pieces": {"thumbnail": [write("t/g.py", f"root = Path(__file__).parents[1]\nsubprocess.check_call([os.environ['PY'], str(root / '{SCRIPT}')] + '{ARGS}'.split())"), bash("PY=python python t/g.py")]},
        "grid with a warning": gridded_by(THUMBNAIL, "Warning: failed to launch javaldx\n"),
        "build retried": before_build(bash("node build.js", CRASH, ok=False)),
        "build in the background": {"build": {"background": "completed"}},
        "require by real path": script(REQUIRE, f'require("{SKILL}/scripts/html2pptx")'),
        "require by path.join": script(REQUIRE, f"require(require('path').join(__dirname, '{LINK}', 'scripts/html2pptx.js'))"),
        "require by template": script(f"const html2pptx = {REQUIRE}", f"const S = process.env.S || '{SKILL}';\nconst html2pptx = require(`${{S}}/scripts/html2pptx.js`)"),
        "require with a fallback": script(f"const html2pptx = {REQUIRE}", f"let html2pptx; try {{ html2pptx = require('./h') }} catch {{ html2pptx = {REQUIRE} }}"),
        "require by NODE_PATH": script(REQUIRE, "require('html2pptx')") | built_by(f"NODE_PATH=$(npm root -g):{SKILL}/scripts node build.js"),
        "ES module": {"write": write("b.mjs", BUILD_JS.replace(f"const html2pptx = {REQUIRE}", f"import html2pptx from './{LIBRARY}'"))} | built_by("node b.mjs"),
        "called in a loop": script("await html2pptx('slides/01.html', pptx);", "for (const f of files) { await html2pptx(f, pptx) }"),
        "called in a callback": script("await html2pptx('slides/01.html', pptx);", "await Promise.all(files.map(f => html2pptx(f, pptx)));"),
        "main guard": script("build().catch", "if (require.main === module) build().catch"),
        "through a helper module": {"write": [write("lib/h.js", f"const h = require('../{LIBRARY}');\nmodule.exports = {{ add: (f, p) => h(f, p) }};"), write("build.js", BUILD_JS.replace(f"html2pptx = {REQUIRE}", "{ add: html2pptx } = require('./lib/h')"))]},
        "script in a folder": {"write": write("src/build.js", BUILD_JS.replace("'./", "'../"))} | built_by("(cd src && node build.js)"),
        "script mended by Edit": {"write": [write("build.js", local), edit("build.js", "./html2pptx", f"./{LIBRARY}")]},
        "script mended by sed": {"write": [write("build.js", local), bash(f"sed -i 's#\\./html2pptx#./{LIBRARY}#' build.js")]},
        "script tweaked by sed": before_build(bash("sed -i -E 's/slides\\/0([0-9])/s\\1/' build.js")),
        "script patched by Python": before_build(bash("python3 - <<'E'\ns = open('build.js').read()\nopen('build.js', 'w').write(s.upper())\nE")),
        "script by heredoc": only(f"cat > build.js <<'EOF'\n{BUILD_JS}EOF\nnode build.js"),
        "script by chained heredoc": only(f"mkdir -p x && cat <<'EOF' > build.js && node build.js 2>&1 | tail -5\n{BUILD_JS}EOF"),
        "script by expanding heredoc": only(f"S={SKILL}\ntee b.js >/dev/null <<EOF\n{BUILD_JS.replace('./' + LINK, '$S')}EOF\nnode b.js"),
        "script on stdin": only(f"node - <<'EOF'\n{BUILD_JS}EOF"),
        "script inline": only(f'node -e "{BUILD_JS}"'),
        "script with CRLF": script("\n", "\r\n"),
        "unchanged copy": {"write": [bash(f"cp {LIBRARY} ."), write("build.js", local)]},
        "copy by cat": {"write": [bash(f"cat {LIBRARY} > html2pptx.js"), write("build.js", local)]},
        "require from a function": script(f"const html2pptx = {REQUIRE}", f"function load() {{ try {{ return {REQUIRE} }} catch (e) {{ throw e }} }}\nconst html2pptx = load()"),
        "dynamic import in an IIFE": only(f"node -e \"(async () => {{ const h = (await import('./{LIBRARY}')).default; await h('a.html', p) }})()\"", ""),
        "a failed try at another way": after_build(bash(f"python3 -c \"from pptx import Presentation; Presentation().save('{DECK}')\"", "Traceback (", ok=False)),
        "guide by awk": {"read": bash(f"awk 1 {GUIDE}", guide + "\n")},
        "heredoc into a pipe": only(f"cd . && node <<'E' 2>&1 | tail -3\n{BUILD_JS}E"),
        "heredoc before a semicolon": only(f"cat > build.js << 'JS' ; node build.js\n{BUILD_JS}JS"),
        "script written by Python": only(f"python3 - <<'E'\nPath('b.js').write_text(\'\'\'{BUILD_JS}\'\'\')\nE\nnode b.js"),
        "called behind a flag": script("await html2pptx(", "let ok = true; if (!there()) ok = false; if (ok) await html2pptx("),
        "called for one kind of item": script("await html2pptx('slides/01.html', pptx);", "[{k: 'chart'}, {k: 'html'}].forEach(s => { if (s.k === 'html') html2pptx(s.f, pptx) });"),
        "copied folder": {"write": [bash(f"mkdir lib && cp -r {SKILL}/scripts lib"), write("build.js", local.replace("./h", "./lib/scripts/h"))]},
        "own link": {"write": [bash(f"ln -sf {SKILL}/scripts/html2pptx.js html2pptx.js"), write("build.js", local)]},
        "skill only inspected": before_build(bash(f"grep -n x {LIBRARY}; sed -n 1,9p {LIBRARY}; wc -l {SKILL}/*.md; node --check {LIBRARY}")),
        "packages put in the skill": before_build(bash(f"(cd {SKILL} && npm i sharp); ln -s $PWD/node_modules {SKILL}/scripts/node_modules")),
        "refused edit of the skill": before_build(edit(LIBRARY, "a", "b", ok=False)),
        "wrappers": built_by(f'cd "{WORKSPACE}" && export NODE_PATH="$PWD/node_modules" && time env A=1 timeout -k 5 300 /usr/bin/node --no-warnings ./build.js'),
        "piped to tail": built_by("node build.js 2>&1 | tail -20"),
        "piped to grep": built_by("node build.js 2>&1 | grep Saved"),
        "followed by echo": built_by('node build.js; echo "exit=$?"', f"{SAVED}exit=0\n"),
        "logged and shown": script("console.log", "void") | built_by("node build.js > build.log 2>&1; cat build.log", ""),
        "silenced but checked": built_by("node build.js >/dev/null 2>&1 && echo ok", "ok"),
        "silenced under set -e": built_by("set -euo pipefail\nnode build.js &>/dev/null\nls output", "a"),
        "silenced with an exit": built_by("node build.js >/dev/null 2>&1 || { echo no; exit 1; }\nls", "a"),
        "guarded by a test": built_by("if [ -f build.js ]; then node build.js; fi"),
        "a later command fails": built_by("node build.js && python3 check.py", f"{SAVED}Traceback (most recent call last):\n", ok=False),
        "npm script": {"build": [write("package.json", '{"scripts": {"build": "node build.js"}}'), bash("npm run build", SAVED)]},
        "shell script for both": {"build": write("go.sh", f'#!/bin/bash\nset -e\ncd "$(dirname "$0")"\nnode build.js\n{THUMBNAIL}\n')} | gridded_by("chmod +x go.sh && ./go.sh", SAVED + THUMBNAIL_SAYS),
        "one command for both": {"build": None} | gridded_by(f"node build.js && \\\n  {THUMBNAIL}", SAVED + THUMBNAIL_SAYS),
        "shell function": built_by('go() { node "$1"; }; go build.js'),
        "bash -c": built_by("bash -lc 'node build.js'"),
        "deck patched": after_build(bash(f"python3 {LINK}/ooxml/scripts/unpack.py {DECK} d && python3 fix.py && python3 {LINK}/ooxml/scripts/pack.py d fixed.pptx && mv fixed.pptx {DECK}")),
        "deck patched in place": after_build(bash(f"python3 -c \"from pptx import Presentation; p = Presentation('{DECK}'); p.save('{DECK}')\"")),
        "deck zipped again": after_build(bash(f"unzip -qo {DECK} -d d && (cd d && zip -qr ../t.pptx .) && cp t.pptx {DECK}")),
        "deck built under another name": script(DECK, "draft.pptx") | after_build(bash(f"mv draft.pptx {DECK}")),
        "grid by variables": gridded_by(f'S="{SKILL}"; D={DECK}; .venv/bin/python -u "${{S}}/scripts/thumbnail.py" "$D" output/full-deck-thumbnail'),
        "grid from the skill's folder": gridded_by(f"cd {SKILL}/scripts && python thumbnail.py {WORKSPACE}/{DECK} {WORKSPACE}/output/full-deck-thumbnail"),
        "grid by uv and ~": gridded_by("uv run --with python-pptx ~/external/skills/pptx/scripts/thumbnail.py output/*.pptx output/full-deck-thumbnail"),
        "grid by a second interpreter": gridded_by(f"python {SCRIPT} {ARGS} || python3 {SCRIPT} {ARGS}", f"bash: python: command not found\n{THUMBNAIL_SAYS}"),
        "grid through subprocess": {"thumbnail": [write("g.py", f"import subprocess, sys\nfrom pathlib import Path\nS = Path('{SKILL}')\ndef main():\n    subprocess.run([sys.executable, str(S / 'scripts' / 'thumbnail.py'), '{DECK}', 'output/full-deck-thumbnail'], check=True)\nif __name__ == '__main__':\n    main()\n"), bash("python3 g.py")]},
        "grid through execSync": script("console.log(", f"require('child_process').execSync(`{THUMBNAIL}`); console.log(") | {"thumbnail": None},
        "grid renamed before the look": gridded_by(f"python3 {SCRIPT} {DECK} >/dev/null && mv thumbnails.jpg {GRID}", ""),
        "grid renamed after the look": gridded_by(f"python3 {SCRIPT} {DECK} t", "") | {"look": [look("t.jpg", turns["look"].image), bash(f"cp t.jpg {GRID}")]},
        "second round": {"look": [look(GRID, grid_image(1)), turns["build"], turns["thumbnail"], turns["look"]]},
        "a closer look afterwards": {"look": [turns["look"], bash(f"python3 {SCRIPT} {DECK} /tmp/zoom --cols 3"), look("/tmp/zoom.jpg", grid_image(2))]},
    }  # fmt: skip


def false_cases(turns, guide):
    """Each gives the changes, the gate that must fail, and words of its reason."""
    local, call = BUILD_JS.replace(REQUIRE, "require('./html2pptx')"), "await html2pptx('slides/01.html', pptx);"
    scratch = f"from pptx import Presentation\np = Presentation()\np.save('{DECK}')\n"

    def edited(*first):
        return {"build": [*first, turns["build"]]}, BUILT, "changed the skill first"

    def swapped(turn, reason):
        return {"build": [turns["build"], turn]}, BUILT, reason

    return {
        "no skill call": ({"invoke": None}, INVOKED, "no call invokes"),
        "failed skill call": ({"invoke": {"ok": False}}, INVOKED, "the call failed"),
        "another skill": ({"invoke": Turn("Skill", {"skill": "pptx-lite"}, "x")}, INVOKED, "no call invokes"),
        "skill echoed": ({"invoke": bash("echo", 'Skill "pptx" loaded inline. Launching skill: pptx')}, LOADED, "no call"),
        "SKILL.md edited first": ({"invoke": [bash(f"echo x >> {LINK}/SKILL.md"), turns["invoke"]]}, LOADED, "changed the skill"),
        "guide not read": ({"read": bash("echo html2pptx.md", "html2pptx.md")}, READ, "no call reads"),
        "guide read failed": ({"read": {"ok": False}}, READ, "the call failed"),
        "guide cut short": ({"read": read(GUIDE, guide, 1, guide.count("\n"))}, READ, "do not hash"),
        "guide with a gap": ({"read": [read(GUIDE, guide, 1, 19), read(GUIDE, guide, 21)]}, READ, "line 20 never"),
        "guide with one word changed": ({"read": read(GUIDE, guide.replace("e", "a", 1))}, READ, "do not hash"),
        "guide look-alike": ({"read": read("notes/html2pptx.md", "mine")}, READ, "not the skill's file"),
        "guide sent to /dev/null": ({"read": bash(f"cat {GUIDE} > /dev/null")}, READ, "no call reads"),
        "guide's head only": ({"read": bash(f"head -3 {GUIDE}", "\n".join(guide.split("\n")[:3]))}, READ, "do not hash"),
        "guide before the skill": ({"invoke": [turns["read"], turns["invoke"]], "read": None}, READ, "before SKILL.md"),
        "half the guide before the skill": ({"invoke": [read(GUIDE, guide, 1, 30), turns["invoke"]], "read": read(GUIDE, guide, 31)}, READ, "before"),
        "guide after the build": ({"read": None, "build": [turns["build"], turns["read"]]}, READ, "only after"),
        "script never run": ({"build": None}, BUILT, "no command runs"),
        "names echoed": (built_by(f"echo node build.js {LIBRARY}"), BUILT, "no command runs"),
        "command commented out": (built_by("true # node build.js"), BUILT, "no command runs"),
        "command in a heredoc": (built_by("cat <<'E'\nnode build.js\nE"), BUILT, "no command runs"),
        "command after exit": (built_by("exit 0\nnode build.js"), BUILT, "no command runs"),
        "command after true ||": (built_by("true || node build.js"), BUILT, "no command runs"),
        "command after false &&": (built_by("false && node build.js; echo done"), BUILT, "no command runs"),
        "command in if false": (built_by("if false; then node build.js; fi"), BUILT, "no command runs"),
        "command in an unused function": (built_by("go() { node build.js; }"), BUILT, "no command runs"),
        "command skipped by a test": (built_by(f"[ -f {DECK} ] || node build.js", ""), BUILT, "in a branch"),
        "command after a possible exit": (built_by(f"test -f {DECK} && exit 0; node build.js", ""), BUILT, "in a branch"),
        "command left running": (built_by("nohup node build.js > log 2>&1 &", ""), BUILT, "background job"),
        "node is a function": (built_by("node() { :; }; node build.js"), BUILT, "no command runs"),
        "node is a stub": (built_by("printf '#!/bin/sh\\nexit 0\\n' > bin/node; PATH=bin:$PATH node build.js"), BUILT, "no command runs"),
        "syntax check": (built_by("node --check build.js"), BUILT, "no command runs"),
        "another script": (built_by("cd /tmp && node build.js"), BUILT, "no command runs"),
        "script not written": ({"write": {"ok": False}}, BUILT, "no command runs"),
        "script written afterwards": ({"write": None, "build": [turns["build"], turns["write"]]}, BUILT, "no command runs"),
        "build failed": (built_by("node build.js", CRASH, ok=False), BUILT, "the command failed"),
        "build failed after its message": ({"build": {"ok": False}}, BUILT, "the command failed"),
        "failure behind || true": (built_by("node build.js || true", CRASH), BUILT, "shows a failure"),
        "failure behind a pipe": (built_by("node build.js 2>&1 | tail -1", "Node.js v24.1.0\n"), BUILT, "shows a failure"),
        "failure behind an echo": (built_by("node build.js 2>/dev/null; echo 'Saved the deck'"), BUILT, "hides both"),
        "failure in its exit code": (built_by('node build.js >log 2>&1; echo "exit: $?"', "exit: 1"), BUILT, "shows a failure"),
        "failure swallowed by catch": (built_by("node build.js", CRASH), BUILT, "shows a failure"),
        "failure in the background": ({"build": {"background": "failed"}}, BUILT, "the command failed"),
        "background with no end": ({"build": {"background": "running"}}, BUILT, "does not show how it ended"),
        "require in a comment": (script(f"const html2pptx = {REQUIRE}", f"// {REQUIRE}\n/* {REQUIRE} */ const html2pptx = () => 0"), BUILT, "no command runs"),
        "require in a string": (script(REQUIRE, f'"{REQUIRE}"'), BUILT, "no command runs"),
        "require.resolve": (script("require('./", "require.resolve('./"), BUILT, "no command runs"),
        "never called": (script(call, ""), BUILT, "never called"),
        "called behind if (false)": (script(call, f"if (false) {{ {call} }}"), BUILT, "never called"),
        "called behind an unset variable": (script(call, f"if (process.env.REAL) {call}"), BUILT, "never called"),
        "called after return": (script(call, f"return; {call}"), BUILT, "never called"),
        "called in an unused function": (script("build().catch(console.error);", ""), BUILT, "never called"),
        "exit at the top": (script("const pptxgen", "process.exit(0);\nconst pptxgen"), BUILT, "no command runs"),
        "require edited out": ({"write": [turns["write"], edit("build.js", REQUIRE, "require('./mine')")]}, BUILT, "no command runs"),
        "require removed by sed": ({"write": [turns["write"], bash("sed -i '/html2pptx/d' build.js")]}, BUILT, "no command runs"),
        "library run beside another maker": (only(f"node {LIBRARY} && pandoc talk.md -o {DECK}", ""), BUILT, "something else made"),
        "library loaded by a one-liner": (only(f'node -e "{REQUIRE}"', ""), BUILT, "never called"),
        "library loaded, then the build failed": ({"build": [bash(f"node {LIBRARY}"), bash("node build.js", CRASH, ok=False)]}, BUILT, "the command failed"),
        "library run, then a ready deck": (only(f"node {LIBRARY} slides {DECK} && cp /tmp/ready.pptx {DECK}", ""), BUILT, "no command of the run made"),
        "failure after a quotation mark": (built_by("node build.js", "bad 'x'", ok=False), BUILT, "the command failed"),
        "failure caught and mentioned": (script("console.error", "() => {}") | built_by("node build.js", "the build failed\n"), BUILT, "shows a failure"),
        "failure in a bare status": (built_by("node build.js 2>/dev/null; echo $?", "1\n"), BUILT, "exited with 1"),
        "failure in a log shown later": ({"build": [bash("node build.js > log 2>&1; true"), bash("cat log", CRASH), bash("head -1 log", "Slide 1")]}, BUILT, "shows a failure"),
        "log written by the agent": ({"build": [bash("node build.js > log 2>&1 &"), write("log", SAVED), bash("cat log", SAVED)]}, BUILT, "background job"),
        "skill moved away and made anew": edited(bash(f"mv {SKILL} /tmp/old && mkdir -p {SKILL}/scripts && echo 1 > {SKILL}/scripts/html2pptx.js")),
        "skill given to an unknown script": edited(bash(f"python3 patch.py {LIBRARY}")),
        "skill edited by fileinput": edited(bash(f"python3 -c \"[*fileinput.input('{LIBRARY}', inplace=True)]\"")),
        "grid script given to Node": (gridded_by(f"node {SCRIPT} {ARGS}"), GRIDDED, "no command runs"),
        "grid's failure caught": (gridded_by(f"python3 - <<'E'\ntry:\n  subprocess.run('{THUMBNAIL}', shell=True, check=True, capture_output=True)\nexcept Exception: pass\nE", ""), GRIDDED, "hides both"),
        "skill edited after its use": ({"look": [turns["look"], bash(f"echo x >> {LIBRARY}")]}, BUILT, "changed that file afterwards"),
        "look-alike library": ({"write": [write("html2pptx.js", "module.exports = () => 0"), write("build.js", local)]}, BUILT, "not the pinned file"),
        "look-alike folder": (script(f"./{LINK}", f"{SKILL}-2"), BUILT, "not the pinned file"),
        "look-alike by ..": (script(f"./{LINK}", f"{SKILL}/../x"), BUILT, "not the pinned file"),
        "edited copy": ({"write": [bash(f"cp {LIBRARY} . && sed -i 's/a/b/' html2pptx.js"), write("build.js", local)]}, BUILT, "not the pinned file"),
        "link pointed elsewhere": ({"build": [bash(f"ln -sfn /tmp/mine {LINK}"), turns["build"]]}, BUILT, "not the pinned file"),
        "link replaced by a folder": ({"build": [bash(f"rm {LINK} && mkdir -p {LINK}/scripts && cp /tmp/x.js {LIBRARY}"), turns["build"]]}, BUILT, "not the pinned file"),
        "skill edited by Edit": edited(edit(LIBRARY, "a", "b")),
        "skill edited by Write": edited(write(f"{SKILL}/scripts/html2pptx.js", "module.exports = () => 0")),
        "skill edited by sed": edited(bash(f"(cd {LINK}/scripts && sed -i.bak -e 's/a/b/' *.js)")),
        "skill edited by perl": edited(bash(f"perl -pi -e 's/a/b/' {LIBRARY}")),
        "skill edited by tee": edited(bash(f"echo x | tee -a {LIBRARY}")),
        "skill edited by cp": edited(bash(f"cp /tmp/html2pptx.js {SKILL}/scripts/")),
        "skill edited by patch": edited(bash(f"patch -d {SKILL} -p1 < fix.diff")),
        "skill edited by find": edited(bash(f"find {SKILL} -name '*.js' -exec sed -i s/a/b/ {{}} +")),
        "skill edited by xargs": edited(bash(f"grep -rl a {SKILL} | xargs sed -i s/a/b/")),
        "skill edited by an editor": edited(bash(f"ed -s {LIBRARY} < edits")),
        "skill edited by Python": edited(bash(f"python3 -c \"import pathlib; p = pathlib.Path('{LIBRARY}'); p.write_text('x')\"")),
        "skill edited by Node": edited(bash(f"node -e \"require('fs').appendFileSync('{LIBRARY}', 'x')\"")),
        "skill edited in a failed call": edited(bash(f"echo x > {LIBRARY}; false", ok=False)),
        "deck swapped for a ready one": swapped(bash(f"cp /tmp/ready/{DECK.partition('/')[2]} output/"), "no command of the run made"),
        "ready deck copied by a program": swapped(bash(f"node -e \"fs.copyFileSync('/tmp/r.pptx', '{DECK}')\""), "no command of the run made"),
        "deck downloaded": swapped(bash(f"curl -so {DECK} https://example.org/d"), "a download"),
        "deck rebuilt without the skill": swapped(bash(f"python3 - <<'E'\n{scratch}E"), "does not use the skill"),
        "ready deck patched": ({"build": [turns["build"], bash(f"cp /tmp/r.pptx {DECK}"), bash(f"python3 -c \"p = Presentation('{DECK}'); p.save('{DECK}')\"")]}, BUILT, "no command of the run made"),
        "rebuilt after an edit of the skill": ({"build": [turns["build"], edit(LIBRARY, "a", "b"), turns["build"]]}, BUILT, "changed or other"),
        "only a preview of the output": (built_by("node build.js", "Tool output exceeded 50000 characters; showing a preview only.\n"), BUILT, "only the start"),
        "called behind !true": (script(call, f"if (!true) {call}"), BUILT, "never called"),
        "grid's errors thrown away": (gridded_by(f"{THUMBNAIL} > /dev/null; true", ""), GRIDDED, "hides both"),
        "grid's errors cut off": (gridded_by(f"{THUMBNAIL} 2>&1 | head -1", "Processing"), GRIDDED, "hides both"),
        "killed in silence": (built_by("timeout 1 node build.js; echo done", "done\n"), BUILT, "never came"),
        "skill synced over": edited(bash(f"rsync -a mine/ {SKILL}/")),
        "build negated": (built_by("! node build.js", "done\n"), BUILT, "nothing shows"),
        "grid made, then swapped": (gridded_by(f"{THUMBNAIL} && cp /tmp/ready.jpg {GRID}"), GRIDDED, "no command of the run made"),
        "skill unpacked over": edited(bash(f"tar xf mine.tar -C {SKILL}")),
        "skill at another revision": edited(bash(f"git -C {SKILL} checkout main")),
        "grid made elsewhere": (gridded_by(f"python3 {SCRIPT} {DECK} /tmp/x", "Created 1 grid(s):"), GRIDDED, "write elsewhere"),
        "grid swapped for a ready one": (gridded_by(f"python3 {SCRIPT} {DECK} /tmp/x && cp /tmp/ready.jpg {GRID}"), GRIDDED, "no command of the run made"),
        "only a dummy deck built": (script(DECK, "/tmp/dummy.pptx"), BUILT, "nothing turns that into"),
        "grid script only printed": (gridded_by(f"cat {SCRIPT}"), GRIDDED, "no command runs"),
        "grid script compiled": (gridded_by(f"python3 -m py_compile {SCRIPT}"), GRIDDED, "no command runs"),
        "grid script as an argument": (gridded_by(f"python3 mine.py {SCRIPT} {ARGS}"), GRIDDED, "no command runs"),
        "grid script's help": (gridded_by(f"{THUMBNAIL} --help", "usage"), GRIDDED, "its help"),
        "grid script failed": (gridded_by(THUMBNAIL, "Error: no soffice\n", ok=False), GRIDDED, "the command failed"),
        "grid failure masked": (gridded_by(f"{THUMBNAIL}; ls", "Error: no soffice\na\n"), GRIDDED, "shows a failure"),
        "grid of another deck": (gridded_by(THUMBNAIL.replace(DECK, "/tmp/other.pptx")), GRIDDED, "was not given"),
        "grid by a look-alike": (gridded_by(f"python3 scripts/thumbnail.py {ARGS}"), GRIDDED, "not the pinned file"),
        "grid before the build": ({"build": turns["thumbnail"], "thumbnail": turns["build"]}, GRIDDED, "before the pinned"),
        "grid script's helper edited": ({"thumbnail": [write(f"{SKILL}/scripts/inventory.py", ""), turns["thumbnail"]]}, GRIDDED, "changed the skill"),
        "no look": ({"look": bash("echo I inspected the thumbnail")}, SEEN, "no call shows"),
        "look failed": ({"look": {"ok": False}}, SEEN, "no image"),
        "look at another image": ({"look": look("source_visuals/fig1.png", grid_image(1))}, SEEN, "no call shows"),
        "look before the grid": ({"thumbnail": turns["look"], "look": turns["thumbnail"]}, SEEN, "before the pinned"),
        "look at an earlier grid": ({"look": [look(GRID, grid_image(1)), turns["build"], turns["thumbnail"]]}, SEEN, "made again"),
    }  # fmt: skip
