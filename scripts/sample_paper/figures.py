"""The sample paper's vector figures, each drawn into a rectangle of a page."""

from collections.abc import Sequence

from pymupdf import Page, Point, Rect, get_text_length
from simulation import CAPACITY, CLIENTS, CROWDS, POLICIES, TICK, Result, measure, simulate

Colour = tuple[float, float, float]
INK, GREY, GRID, WHITE = (0.1, 0.13, 0.19), (0.36, 0.4, 0.46), (0.87, 0.89, 0.92), (1.0, 1.0, 1.0)
SLATE, ORANGE, TEAL, BLUE = (0.42, 0.46, 0.54), (0.85, 0.37, 0.1), (0.05, 0.56, 0.5), (0.13, 0.36, 0.8)
COLOURS = dict(zip(POLICIES, (SLATE, ORANGE, TEAL, BLUE), strict=True))


def write(
    page: Page, x: float, y: float, text: str, align: float = 0.5, colour: Colour = INK, bold: bool = False
) -> None:
    """One label, centred on `y`. `align` is 0 for left and 1 for right."""
    font, size = ("hebo", 13) if bold else ("helv", 12)
    start = x - align * get_text_length(text, font, size), y + 0.35 * size
    page.insert_text(start, text, fontname=font, fontsize=size, color=colour)


def arrow(page: Page, *points: tuple[float, float]) -> None:
    tip, step = Point(points[-1]), (Point(points[-1]) - Point(points[-2])).unit
    side = Point(-step.y, step.x) * 4.5
    page.draw_polyline([*points[:-1], tip - step * 8], color=GREY, width=1.8)
    page.draw_polyline([tip, tip - step * 10 + side, tip - step * 10 - side], color=None, fill=GREY, closePath=True)


class Axes:
    def __init__(
        self, page: Page, frame: Rect, xs: Sequence[float], ys: Sequence[float], x_title: str, y_title: str
    ) -> None:
        self.page, self.frame, self.xs, self.ys = page, frame, xs, ys
        for y in ys:
            page.draw_line(self.at(xs[0], y), self.at(xs[-1], y), color=GRID if y else GREY, width=0.8)
            write(page, frame.x0 - 7, self.at(0, y).y, f"{y:,g}", 1, GREY)
        for x in xs:
            write(page, self.at(x, 0).x, frame.y1 + 12, f"{x:,g}", colour=GREY)
        write(page, (frame.x0 + frame.x1) / 2, frame.y1 + 30, x_title)
        start = frame.x0 - 44, (frame.y0 + frame.y1 + get_text_length(y_title, "helv", 12)) / 2
        page.insert_text(start, y_title, fontsize=12, color=INK, rotate=90)

    def at(self, x: float, y: float) -> Point:
        frame = self.frame
        return Point(frame.x0 + frame.width * x / self.xs[-1], frame.y1 - frame.height * y / self.ys[-1])

    def plot(self, points: Sequence[tuple[float, float]], colour: Colour) -> None:
        self.page.draw_polyline([self.at(*point) for point in points], color=colour, width=2.4, lineJoin=1, lineCap=1)


def retry_loop(page: Page, area: Rect) -> None:
    def node(x: float, y: float, title: str, note: str, colour: Colour) -> Rect:
        box = Rect(area.x0 + x, area.y0 + y, area.x0 + x + 118, area.y0 + y + 58)
        red, green, blue = (0.9 + 0.1 * part for part in colour)
        page.draw_rect(box, color=colour, fill=(red, green, blue), width=1.6, radius=0.14)
        write(page, box.x0 + 59, box.y0 + 20, title, colour=colour, bold=True)
        write(page, box.x0 + 59, box.y0 + 39, note)
        return box

    clients = node(0, 0, "Clients", f"{CLIENTS:,} at once", SLATE)
    server = node(175, 0, "Server", f"{CAPACITY} per tick", SLATE)
    served = node(350, 0, "Served", "the client leaves", TEAL)
    back_off = node(175, 112, "Back off", "double the limit", ORANGE)
    jitter = node(0, 112, "Add jitter", "pick a random wait", BLUE)
    for left, right, label in ((clients, server, "request"), (server, served, "accept")):
        arrow(page, (left.x1 + 2, left.y0 + 29), (right.x0 - 2, left.y0 + 29))
        write(page, (left.x1 + right.x0) / 2, left.y0 + 15, label, colour=GREY)
    arrow(page, (server.x0 + 59, server.y1 + 2), (server.x0 + 59, back_off.y0 - 2))
    arrow(page, (back_off.x0 - 2, jitter.y0 + 29), (jitter.x1 + 2, jitter.y0 + 29))
    arrow(page, (jitter.x0 + 59, jitter.y0 - 2), (jitter.x0 + 59, clients.y1 + 2))
    write(page, server.x0 + 68, server.y1 + 25, "refuse", 0, GREY)
    write(page, jitter.x0 + 68, server.y1 + 25, "retry", 0, GREY)


def load_over_time(page: Page, area: Rect) -> None:
    for index, policy in enumerate(("Exponential", "Full jitter")):
        frame = Rect(area.x0 + 56 + 230 * index, area.y0 + 26, area.x0 + 232 + 230 * index, area.y1 - 38)
        axes = Axes(page, frame, range(5), range(0, 1001, 250), "Time (s)", "" if index else "Requests per tick")
        write(page, (frame.x0 + frame.x1) / 2, area.y0 + 7, policy, colour=COLOURS[policy], bold=True)
        for tick, count in simulate(policy, CLIENTS, 0).load.items():
            if tick * TICK < 4:
                bar = Rect(axes.at(tick * TICK, count), axes.at((tick + 1) * TICK, 0))
                page.draw_rect(bar, color=COLOURS[policy], fill=COLOURS[policy], width=0.5)
        page.draw_line(axes.at(0, CAPACITY), axes.at(4, CAPACITY), color=INK, width=0.9, dashes="[3 2] 0")
        if index:
            write(page, frame.x1, axes.at(0, CAPACITY).y - 10, "capacity", 1)


def recovery(page: Page, area: Rect) -> None:
    axes = Axes(page, area + (56, 8, -6, -38), range(7), range(0, 101, 25), "Time (s)", "Clients served (%)")
    for policy, place in zip(POLICIES, ((3.45, 60), (4.6, 32), (1.7, 64), (0.2, 88)), strict=True):
        served = simulate(policy, CLIENTS, 0).served
        shares = [
            (tick * TICK, 100 * sum(time <= tick * TICK + 1e-9 for time in served) / CLIENTS) for tick in range(121)
        ]
        axes.plot(shares, COLOURS[policy])
        write(page, *axes.at(*place), policy, 0, COLOURS[policy], bold=True)


def scaling(page: Page, area: Rect) -> None:
    frame = area + (56, 8, -88, -38)
    axes = Axes(page, frame, range(0, 2001, 500), range(0, 31, 10), "Clients in the crowd", "Requests per client")
    for policy, label, lift in (("Exponential", "No jitter", 0), ("Half jitter", "", -7), ("Full jitter", "", 7)):
        points = [(crowd, measure(policy, crowd).requests) for crowd in CROWDS]
        axes.plot(points, COLOURS[policy])
        for point in points:
            page.draw_circle(axes.at(*point), 3.4, color=WHITE, fill=COLOURS[policy])
        write(page, frame.x1 + 10, axes.at(*points[-1]).y + lift, label or policy, 0, COLOURS[policy], bold=True)


def results_table(page: Page, area: Rect, results: dict[str, Result]) -> None:
    rows = [("Policy", "Requests", "Peak retries", "Median wait", "Recovery")] + [
        (name, f"{r.requests:.1f}", f"{r.peak:.0f}", f"{r.median_wait:.1f} s", f"{r.recovery:.1f} s")
        for name, r in results.items()
    ]
    height = area.height / len(rows)
    for index, row in enumerate(rows):
        y = area.y0 + (index + 0.5) * height
        write(page, area.x0 + 8, y, row[0], 0, COLOURS.get(row[0], INK), bold=True)
        for column, cell in enumerate(row[1:]):
            write(page, area.x1 - 8 - 94 * (3 - column), y, cell, 1, bold=not index)
    for y, width in ((area.y0, 1.3), (area.y0 + height, 0.6), (area.y1, 1.3)):
        page.draw_line((area.x0, y), (area.x1, y), color=INK, width=width)
