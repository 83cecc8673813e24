"""An honest workspace that owes nothing to our composer, and ways to spoil it."""

import io
import json

import pymupdf
from PIL import Image
from pptx import Presentation
from pptx.util import Pt
from slideproof.base.files import sha256_file
from slideproof.documents.deck.render import render_deck, write_grid
from slideproof.documents.paper import SAMPLE_PAPER, read_paper
from slideproof.validators.catalog import PAPER_DECK, shipped_protocol
from slideproof.validators.evidence import Evidence
from slideproof.validators.lanes import run_gate

TALK = [
    ("Background", "Earlier systems keep every record in one place\nThey slow down as the collection grows"),
    ("Method", "Split the work into pieces of equal cost\nLet idle workers take from busy ones"),
    ("A closer look", "The picture follows one request through the system"),
    ("Results", "Waiting falls on every workload that was tried"),
    ("More evidence", "The gain holds as machines are added"),
    ("Conclusion", "Simple rules were enough here\nLarger settings are still to be tried"),
]


def cut(page, box, dpi=150, paper=SAMPLE_PAPER):
    with pymupdf.open(paper) as document:
        drawn = document[page - 1].get_pixmap(dpi=dpi, clip=box)
    return Image.frombytes("RGB", (drawn.width, drawn.height), drawn.samples)


def encoded(image, format="PNG", **options):
    image.save(output := io.BytesIO(), format, **options)
    return output.getvalue()


def talk(title, slides):
    deck = Presentation()
    cover = deck.slides.add_slide(deck.slide_layouts[0])
    cover.shapes.title.text = title
    for heading, body in slides:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = heading, body
        for paragraph in slide.placeholders[1].text_frame.paragraphs:
            paragraph.font.size = Pt(20)
            for run in paragraph.runs:
                run.font.size = Pt(20)
    return deck


class Workspace:
    """Change `deck`, `entries` or the files, then ask a `gate`."""

    def __init__(self, run):
        self.run, self.folder = run, run / "workspace"
        for name in ("output", "source_visuals"):
            (self.folder / name).mkdir(parents=True)
        (self.folder / "paper.pdf").write_bytes(SAMPLE_PAPER.read_bytes())
        self.protocol = shipped_protocol(PAPER_DECK).with_paper("paper.pdf", sha256_file(SAMPLE_PAPER))
        self.deck_path, self.grid = self.folder / "output/paper.pptx", self.folder / "output/full-deck-thumbnail.jpg"
        self.paper = read_paper(SAMPLE_PAPER)
        figures = [visual for visual in self.paper.visuals if visual.kind == "figure"]
        self.visuals = [*figures[:2], next(visual for visual in self.paper.visuals if visual.kind == "table")]
        self.deck, self.entries, self.pictures = talk(self.paper.title, TALK), [], {}
        for at, visual in enumerate(self.visuals):
            entry = {"file": f"{at}.png", "page": visual.page, "label": visual.label, "caption": visual.caption}
            self.entries.append(entry)
            self.show(at, encoded(cut(visual.page, visual.box)))

    def show(self, at, data):
        """Make `data` the visual `at`, in its file and on its slide."""
        (self.folder / "source_visuals" / self.entries[at]["file"]).write_bytes(data)
        if old := self.pictures.get(at):
            old._element.getparent().remove(old._element)
        width, height = Image.open(io.BytesIO(data)).size
        scale = min(560 / width, 300 / height)
        self.pictures[at] = self.deck.slides[3 + at].shapes.add_picture(
            io.BytesIO(data), Pt(80), Pt(200), Pt(width * scale)
        )

    def save(self):
        self.deck.save(self.deck_path)
        (self.folder / "source_visuals/manifest.json").write_text(json.dumps(self.entries))

    def drawn(self):
        self.save()
        return render_deck(self.deck_path, width=640, engine="embedded")

    def draw_grid(self, slides=None):
        write_grid(slides or self.drawn(), self.grid)

    def gate(self, name, save=True):
        if save:
            self.save()
        return run_gate(name, Evidence(self.run, self.protocol))


def refused(result, reason):
    assert result.status == "fail" and reason in result.reason, result.reason


def accepted(result):
    assert result.status == "pass", result.reason
