import pytest
from hypothesis import given
from hypothesis import strategies as st
from slideproof.base.errors import InputError
from slideproof.documents.slidev import Page, join_pages, project, split_pages
from slideproof.documents.slidev.project import read_project

BLOCKS = [
    "# Title",
    "- a\n- b",
    "```yaml\na: 1\n---\nb: 2\n```",
    "````md\n```\n---\n```\n````",
    "<!--\n---\n-->",
    "é 中",
]
PAGES = st.builds(
    Page,
    st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=4).map("\n\n".join),
    st.sampled_from(["", "layout: center", "layout: cover\nclass: big"]),
)


@given(st.lists(PAGES, min_size=1, max_size=6))
def test_pages_survive_a_round_trip_with_their_fences_and_comments(pages):
    assert split_pages(join_pages(pages)) == pages


def test_front_matter_needs_no_blank_line_and_a_page_does():
    assert split_pages("# a\n---\nlayout: x\n---\n# b\n\n---\n\n# c") == [
        Page("# a"),
        Page("# b", "layout: x"),
        Page("# c"),
    ]


def test_a_project_holds_what_the_deck_uses_and_no_secret(tmp_path):
    deck = tmp_path / "talk"
    for name in ("public/a.png", "my img/é.png", "parts/one.md", "parts/b.png", "style.css", ".env", "taxes.txt"):
        (deck / name).parent.mkdir(parents=True, exist_ok=True)
        (deck / name).write_text("![](./b.png)")
    (tmp_path / "outside.txt").write_text("private")
    (deck / "public/link.txt").symlink_to(tmp_path / "outside.txt")
    (deck / "slides.md").write_text(
        "![](<./my img/é.png>)\n<<< @/.env\n<<< ../outside.txt\n\n---\nsrc: ./parts/one.md\n---"
    )
    assets = read_project(deck / "slides.md").assets
    assert list(assets) == ["my img/é.png", "parts/b.png", "parts/one.md", "public/a.png", "style.css"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b" \n", "is empty"), ("# é".encode("cp1252"), "not UTF-8"), (b"#" * (5 << 20), "4 MiB")],
    ids=["empty", "legacy", "large"],
)
def test_an_unusable_deck_is_refused_by_name(tmp_path, content, cause):
    (tmp_path / "slides.md").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_project(tmp_path / "slides.md")


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(project, "MAX_ASSETS", 2)
    (tmp_path / "public").mkdir()
    for name in ("slides.md", "public/a", "public/b", "public/c"):
        (tmp_path / name).write_text("# a")
    with pytest.raises(InputError, match="more than 2 files"):
        read_project(tmp_path / "slides.md")
