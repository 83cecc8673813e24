"""Make documents/paper/sample.pdf, the same bytes each time: python scripts/sample_paper/make.py [OUTPUT]

Every result in the paper is computed here, from the seeded simulation.
"""

import io
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import figures
import pymupdf
from simulation import BASE, CAP, CAPACITY, CLIENTS, CROWDS, POLICIES, RUNS, TICK, measure

TITLE = "A Little Randomness Calms a Retry Storm"
AUTHOR = "The slideproof project"
PAGE = pymupdf.paper_rect("letter")
TEXT = PAGE + (72, 72, -72, -66)
STYLE = """
body, p, h1, h2, h3 { margin: 0; } body { font: 11pt/1.36 serif; color: #1a2130; }
p { text-align: justify; } h1, h2, h3, .author, .caption { font-family: sans-serif; }
h1 { font-size: 22pt; } h2 { font-size: 14pt; color: #215ccc; } h3 { font-size: 11.5pt; }
.author { font-size: 13pt; color: #5c6675; } .caption { font-size: 9.5pt; text-align: left; }
"""
Draw = Callable[[pymupdf.Page, pymupdf.Rect], None]


class Typesetter:
    """Sets each piece below the last, on a new page if it does not fit. Drawings are added to the finished text."""

    def __init__(self) -> None:
        self._buffer = io.BytesIO()
        self._writer = pymupdf.DocumentWriter(self._buffer)
        self._device = self._writer.begin_page(PAGE)
        self._page, self._y = 0, TEXT.y0
        self._drawings: list[tuple[int, pymupdf.Rect, Draw]] = []

    def text(self, html: str, after: float = 7, keep: float = 0) -> None:
        self._make_room(self._height(html) + keep)
        story = pymupdf.Story(html, STYLE)
        self._y = story.place((TEXT.x0, self._y, TEXT.x1, PAGE.y1))[1][3] + after
        story.draw(self._device)

    def section(self, title: str, *paragraphs: str) -> None:
        tag = "h3" if "." in title else "h2"
        self._y += 7
        self.text(f"<{tag}>{title}</{tag}>", 4, keep=self._height(f"<p>{paragraphs[0]}</p>") + 4 if paragraphs else 110)
        for paragraph in paragraphs:
            self.text(f"<p>{paragraph}</p>")

    def drawing(self, draw: Draw, height: float) -> None:
        self._make_room(height)
        self._drawings.append((self._page, pymupdf.Rect(TEXT.x0, self._y, TEXT.x1, self._y + height), draw))
        self._y += height + 10

    def visual(self, label: str, caption: str, draw: Draw, height: float) -> None:
        html = f'<p class="caption"><b>{label}:</b> {caption}</p>'
        self._y += 10
        self._make_room(height + 10 + self._height(html))
        if label.startswith("Table"):
            self.text(html)
        self.drawing(draw, height)
        if label.startswith("Figure"):
            self.text(html)
        self._y += 8

    def finish(self) -> bytes:
        self._writer.end_page()
        self._writer.close()
        document = pymupdf.open(stream=self._buffer.getvalue())
        for number, area, draw in self._drawings:
            draw(document[number], area)
        for number, page in enumerate(document.pages(), 1):
            page.insert_text((TEXT.x0, PAGE.y1 - 36), "slideproof sample paper", fontsize=8.5, color=figures.GREY)
            page.insert_text((TEXT.x1 - 5, PAGE.y1 - 36), str(number), fontsize=8.5, color=figures.GREY)
            page.clean_contents()
        document.set_metadata({"title": TITLE, "author": AUTHOR})
        document.subset_fonts()
        return document.tobytes(garbage=4, deflate=True, no_new_id=True, use_objstms=1)

    def _height(self, html: str) -> float:
        return pymupdf.Story(html, STYLE).place((0, 0, TEXT.width, PAGE.y1))[1][3]

    def _make_room(self, height: float) -> None:
        if self._y + height > TEXT.y1:
            self._writer.end_page()
            self._device, self._page, self._y = self._writer.begin_page(PAGE), self._page + 1, TEXT.y0


def equation(page: pymupdf.Page, area: pymupdf.Rect) -> None:
    x, baseline = area.x0 + 172, area.y1 - 8
    for text, font, size, rise in (
        *(("w", "tiit", 13, 0), (" = ", "tiro", 13, 0), ("U", "tiit", 13, 0), (" × min(", "tiro", 13, 0)),
        *(("c", "tiit", 13, 0), (", ", "tiro", 13, 0), ("b", "tiit", 13, 0), (" × 2", "tiro", 13, 0)),
        *(("k", "tiit", 9, 5), (")", "tiro", 13, 0)),
    ):
        page.insert_text((x, baseline - rise), text, fontname=font, fontsize=size, color=figures.INK)
        x += pymupdf.Font(font).text_length(text, size)
    page.insert_text((area.x1 - 13, baseline), "(1)", fontname="tiro", fontsize=11, color=figures.INK)


def make() -> bytes:
    results = {policy: measure(policy) for policy in POLICIES}
    fixed, plain, half, full = results.values()
    big_plain, big_full = measure("Exponential", CROWDS[-1]), measure("Full jitter", CROWDS[-1])
    saving = f"{1 - full.requests / plain.requests:.0%}"
    paper = Typesetter()
    paper.text(f"<h1>{TITLE}</h1>", 6)
    paper.text(f'<p class="author">{AUTHOR}</p>', 16)
    paper.section(
        "Abstract",
        f"""When a server comes back from an outage, all of its clients retry at once. We simulate {CLIENTS:,} clients
        under four retry policies and measure the load and the time to recover. Exponential back-off alone keeps the
        crowd in step, so the server idles between bursts. Adding jitter cuts recovery from {plain.recovery:.1f} seconds
        to {full.recovery:.1f} seconds. It also removes {saving} of all requests, and costs one line of code.""",
    )
    paper.section(
        "1 Introduction",
        """A short outage can cause a much longer one. Clients that fail together also retry together. Each wave of
        retries overloads the server just as it starts to recover. This feedback loop is known as a retry storm.""",
        """The usual advice is to double the wait after every failure. Longer waits make the waves rarer, but they do
        not make the waves smaller. The real problem is that every client keeps the same schedule.""",
        """We ask how much a random wait, known as jitter, helps a crowd to recover. We compare four retry policies in
        one small, repeatable simulation. We show that a random wait calms the storm, while a longer one
        does not.""",
    )
    paper.section("2 Method")
    paper.section(
        "2.1 A crowd meets a small server",
        f"""Our model has one server and {CLIENTS:,} clients that all arrive at once. The server accepts {CAPACITY}
        requests in each tick of {TICK * 1000:.0f} milliseconds and refuses the rest. A refused client waits and then
        tries again until it is served. Figure 1 shows the loop that every client follows.""",
    )
    paper.visual(
        "Figure 1",
        "Every refused client backs off, adds jitter and tries again. The policies differ only in how they set the "
        "wait.",
        figures.retry_loop,
        171,
    )
    paper.section(
        "2.2 Four ways to wait",
        f"""Fixed delay always waits {BASE} seconds. Exponential back-off doubles that wait after each refusal, up to
        {CAP} seconds. Half jitter waits for a random time between half of the exponential wait and all of it. Full
        jitter draws the whole wait at random, as Equation 1 defines.""",
    )
    paper.drawing(equation, 24)
    paper.text(
        """<p>Here <i>w</i> is the wait, <i>b</i> is the first wait, <i>c</i> is the cap and <i>k</i> counts earlier
        retries. The factor <i>U</i> is drawn uniformly between 0 and 1. Each wait is rounded up to a whole tick.</p>"""
    )
    paper.section(
        "2.3 What we measure",
        f"""We count the requests that each client sends and the largest burst of retries in one tick. Recovery is the
        time until the last client is served. Results with jitter are means of {RUNS} seeded runs. The two policies
        without jitter give the same result in every run.""",
    )
    paper.section("3 Results")
    paper.section(
        "3.1 Jitter flattens the bursts",
        f"""Without jitter, the refused clients all return in the same tick. Figure 2 shows that the server then sits
        idle between tall bursts. Full jitter lowers the largest burst of retries from {plain.peak:.0f} requests to
        {full.peak:.0f}. The retries fill the idle ticks, so the server spends its time on useful work.""",
    )
    paper.visual(
        "Figure 2",
        "Jitter turns repeated bursts into one fading wave. Bars show the requests in each tick of one run.",
        figures.load_over_time,
        205,
    )
    paper.section(
        f"3.2 Recovery is {plain.recovery / full.recovery:.0f} times faster",
        f"""Exponential back-off alone needs {plain.recovery:.1f} seconds to serve every client. Full jitter serves the
        same crowd in {full.recovery:.1f} seconds. Figure 3 shows that both kinds of jitter also beat a fixed delay,
        which needs {fixed.recovery:.1f} seconds. With full jitter, half of the clients are served within
        {full.median_wait:.1f} seconds.""",
    )
    paper.visual(
        "Figure 3",
        "Jitter serves the whole crowd within seconds. Exponential back-off alone leaves most clients waiting.",
        figures.recovery,
        215,
    )
    paper.section(
        "3.3 Clients send fewer requests",
        f"""Table 1 compares the cost of the four policies. Full jitter needs {full.requests:.1f} requests per client,
        against {plain.requests:.1f} without jitter. Half jitter recovers first, in {half.recovery:.1f} seconds, but
        its largest burst is {half.peak / full.peak - 1:.0%} higher than that of full jitter.""",
    )
    paper.visual(
        "Table 1",
        f"Full jitter removes {saving} of all requests. Requests are per client, and peak retries are per tick.",
        partial(figures.results_table, results=results),
        125,
    )
    paper.section(
        "3.4 The gain grows with the crowd",
        f"""Without jitter, the cost for each client grows in proportion to the crowd. Figure 4 shows that jitter keeps
        this cost almost flat. In a crowd of {CROWDS[-1]:,}, each client sends {big_plain.requests:.1f} requests
        without jitter and only {big_full.requests:.1f} with full jitter.""",
    )
    paper.visual(
        "Figure 4",
        "Jitter keeps the cost low as the crowd grows. Fixed delay and exponential back-off share the upper line.",
        figures.scaling,
        215,
    )
    paper.section(
        "4 Discussion",
        """Back-off and jitter solve different problems. Back-off lowers the average load, while jitter spreads that
        load over time. Full jitter is the gentlest on the server, and half jitter is the quickest for the last
        client.""",
        """Our model has three main limitations. All clients start in the same tick, which is the worst case for
        policies without jitter. Refusing a request costs our server nothing, although real servers slow down under
        overload. We also leave out network delay, which adds a little jitter of its own.""",
    )
    paper.section(
        "5 Conclusion",
        f"""Exponential back-off alone does not calm a retry storm. Full jitter made recovery
        {plain.recovery / full.recovery:.0f} times faster and removed {saving} of all requests. The benefit grows with
        the number of clients. We recommend full jitter as the default for every client that retries.""",
    )
    return paper.finish()


if __name__ == "__main__":
    default = Path(__file__).resolve().parents[2] / "documents/paper/sample.pdf"
    Path(sys.argv[1] if sys.argv[1:] else default).write_bytes(make())
