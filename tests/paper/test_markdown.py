import contextlib
import io
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from slideproof.base.errors import InputError
from slideproof.documents.paper import crop, linked_files, read_paper

PAPER = """\
---
title: "Waiting: A Study"
author:
  - name: First Author
  - Second Author
abstract: |
  Waiting helps. We show
  how much.
---

1 Introduction
==============

Clients **retry** too soon [@key], as [one report](https://example.org) says.[^1] It costs $5 or $6.

![The loop](figures/the loop.png)

*Figure 1: Every client follows this loop.*

## 1.1 Model

- Waits double

The wait is

$$
w = b_k * 2^k
$$

![A remote picture](https://example.org/a.png)

<figure><img src="figures/caf%C3%A9.png"><figcaption>Fig. 3. Load over time.</figcaption></figure>

Table 1: Costs.

| Policy | Requests |
|---|--:|
| Fixed | 13.0 |

```sh
# not a heading
```

# References

Other works would stand here.

[^1]: A footnote.
"""


@pytest.fixture
def write(tmp_path):
    folder = tmp_path / "my paper"
    (folder / "figures").mkdir(parents=True)
    for name in ("figures/the loop.png", "figures/café.png", "../outside.png"):
        Image.new("RGBA", (40, 20)).save(folder / name)

    def write(text, encoding="utf-8"):
        (folder / "paper.md").write_bytes(text.encode(encoding))
        return folder / "paper.md"

    return write


def test_a_markdown_paper(write):
    paper = read_paper(write(PAPER))
    assert (paper.title, paper.authors) == ("Waiting: A Study", ("First Author", "Second Author"))
    assert paper.abstract == "Waiting helps. We show how much."
    assert [(s.title, s.level, [x.text for x in s.sentences if not x.damaged]) for s in paper.sections[1:]] == [
        ("Introduction", 1, ["Clients retry too soon, as one report says.", "It costs $5 or $6."]),
        ("Model", 2, ["Waits double."]),
    ]
    assert [(v.label, v.caption, v.rows) for v in paper.visuals] == [
        ("Figure 1", "Every client follows this loop.", ()),
        ("Figure 3", "Load over time.", ()),
        ("Table 1", "Costs.", (("Policy", "Requests"), ("Fixed", "13.0"))),
    ]
    assert [equation.text for equation in paper.equations] == ["w = b_k * 2^k"]
    assert linked_files(paper.path) == ("figures/the loop.png", "figures/café.png")
    assert Image.open(io.BytesIO(crop(paper, paper.visuals[0]))).convert("L").getpixel((0, 0)) == 255


def test_as_windows_saves_it(write):
    plain = read_paper(write(PAPER))
    saved = read_paper(write(PAPER.replace("\n", "\r\n").replace("figures/the", "figures\\the"), "utf-8-sig"))
    assert replace(saved, text="") == replace(plain, text="")


def test_without_front_matter(write):
    paper = read_paper(
        write("# 标题\n\n甲乙，丙丁\n\n## 摘要\n\n我们研究等待。\n\n## 方法\n\n![图1 流程](figures/café.png)")
    )
    assert (paper.title, paper.authors, paper.abstract, paper.language) == (
        "标题",
        ("甲乙", "丙丁"),
        "我们研究等待。",
        "zh",
    )
    assert [(v.label, v.caption) for v in paper.visuals] == [("Figure 1", "流程")]


def test_tables_captioned_below_keep_their_own_captions(write):
    table = "| a |\n|---|\n| {0} |\n\nTable {0}: Caption {0}.\n\n"
    paper = read_paper(write("# Title\n\n" + table.format(1) + table.format(2)))
    assert [(v.label, v.rows[1][0]) for v in paper.visuals] == [("Table 1", "1"), ("Table 2", "2")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# T\n![](../outside.png)", "outside its folder"),
        ("# T\n![](link.png)", "outside its folder"),
        ("# T\n![](absent.png)", "does not exist"),
        ("# T\n![](paper.md)", "as an image"),
        ("---\ntitle: [\n---\nText.", "not valid YAML"),
        (" \n", "has no text"),
        ("a" * 2**22 + "a", "larger than the limit"),
    ],
    ids=range(7),
)
def test_what_cannot_be_used_is_named(write, text, cause):
    path = write(text)
    (path.parent / "link.png").symlink_to("../outside.png")
    with pytest.raises(InputError, match=cause):
        read_paper(path)


PIECES = [
    "# ",
    "\n",
    "\n\n",
    "Word ",
    "Abstract",
    "Figure 1: ",
    "![a](figures/café.png)",
    "|a|\n|-|\n",
    "$$",
    "$",
    "- ",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    st.lists(st.sampled_from([*PIECES, "---\n", "<table>", "<tr>", "</td>", "<sup>", "```", "References"]), max_size=25)
)
def test_any_markdown_gives_distinct_labels_or_a_message(write, pieces):
    with contextlib.suppress(InputError):
        labels = [visual.label for visual in read_paper(write("".join(pieces))).visuals]
        assert len(labels) == len(set(labels))
