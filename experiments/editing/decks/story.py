"""The words, numbers and looks that decks and instructions are drawn from. All of it is made up."""

from dataclasses import dataclass
from random import Random

COMPANIES = ("Alderway", "Brightmoor", "Calloway & Finch", "Dunmere", "Eastvale", "Fjordlys", "Greyhaven", "Halcyon")
PRODUCTS = ("Atlas", "Beacon", "Cobalt", "Drift", "Ember", "Fathom", "Juniper", "Kestrel")
NEW_NAMES = ("Meridian", "Northstar", "Orion", "Pinnacle", "Quartz", "Solstice")
REGIONS = ("Nordics", "Iberia", "Benelux", "Canada", "Japan", "Brazil", "México", "Australia", "Poland", "Kenya")
CHANNELS = ("Direct", "Partners", "Online", "Retail", "Wholesale")
PEOPLE = ("Amara", "Björn", "Chen", "Dalia", "Esteban", "Farah", "Goran", "Hana")
STEPS = ("Discover", "Design", "Build", "Pilot", "Launch", "Review")
PRIORITIES = ("Quality", "Speed", "Reach", "Trust", "Savings", "Talent")
HEADLINES = (
    "Where we stand today",
    "What changed this quarter",
    "Decisions we need from you",
    "Three things to watch",
    "Lessons from the first year",
    "The case for moving now",
    "Q&A and open points",
)
_SUBJECTS = ("Renewals", "Support tickets", "Trial sign-ups", "Delivery times", "Unit costs", "Referrals", "Returns")
_ACTIONS = ("Hire two engineers", "Renegotiate the freight contract", "Open a second depot", "Retire the old portal")
_DATES = ("before March", "by the summer", "in the autumn", "ahead of the audit", "within six weeks")
# Accent colours, the dark text colour, and the heading and body fonts.
LOOKS = (
    ("1F4E79 C55A11 548235 7030A0 2E75B6 7F6000", "1B2A41", "Georgia", "Calibri"),
    ("0B6E4F B23A48 3D5A80 9C6615 5C415D 2A7F8E", "12372A", "Arial", "Arial"),
    ("5B2A86 00798C B5472F 30638E 6B7D2A 8C2F5B", "2D1E40", "Cambria", "Calibri"),
    ("A4243B 2B4162 8A6D1D 3F7055 6D597A 1D6A96", "33202A", "Times New Roman", "Arial"),
)


@dataclass
class Story:
    random: Random
    company: str
    product: str
    year: int

    @classmethod
    def draw(cls, random: Random) -> "Story":
        return cls(random, random.choice(COMPANIES), random.choice(PRODUCTS), random.randint(2021, 2026))

    def findings(self, count: int) -> list[str]:
        pick = self.random.choice
        return [
            f"{subject} {pick(('rose', 'fell'))} {self.random.randint(3, 38)}% in {pick(REGIONS)}"
            for subject in self.random.sample(_SUBJECTS, count)
        ]

    def actions(self, count: int) -> list[str]:
        return [f"{action} {self.random.choice(_DATES)}" for action in self.random.sample(_ACTIONS, count)]

    def numbers(self, count: int, low: int = 20, high: int = 180) -> list[int]:
        return self.random.sample(range(low, high), count)

    def remark(self) -> str:
        return f"Ask {self.random.choice(PEOPLE)} about the figures for {self.random.choice(REGIONS)}."
