"""The gates that a protocol can list, each listed once. A protocol's steps add one gate each.

A gate is a function from `Evidence` to `GateResult`. One that raises fails, and leaves the others to report.
"""

from typing import NamedTuple

__all__ = ["GATES", "Gate"]


class Gate(NamedTuple):
    function: str  # "module:name" in this package, imported on use
    lane: str  # gates of one lane share a process. Lanes run side by side, and "a/b" starts from where "a" ended
    needs: str = ""  # the part of a protocol without which it means nothing
    advisory: bool = False  # runs for its findings when the protocol does not list it
    shares: bool = False  # it shares its work with a copy, which starts on it while the rest of the lane is run


GATES = {
    "source_pdf_hash_matches": Gate("source:paper_is_pinned", "trace", needs="paper"),
    "run_succeeded": Gate("process:run_succeeded", "trace"),
    "only_metadata_before_selection": Gate("disclosure:only_metadata", "trace", needs="skill"),
    "pptx_zip_valid": Gate("deck:zip_valid", "deck"),
    "pptx_reopens": Gate("deck:reopens", "deck"),
    "slide_count_in_range": Gate("deck:slide_count", "deck"),
    "required_sections_present": Gate("sections:sections_present", "deck/look"),
    "three_source_visuals_embedded_and_documented": Gate(
        "visuals:source_visuals", "deck/paper", needs="paper", shares=True
    ),
    "thumbnail_grid_present": Gate("grid:grid_shows_deck", "deck/look"),
    "credential_scan_passed": Gate("credentials:no_credentials", "trace"),
    "numbers_in_paper": Gate("numbers:numbers_in_paper", "deck/paper", needs="paper", advisory=True),
}
