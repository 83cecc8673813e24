"""The errors that a caller would catch. The command line prints them with no traceback."""


class SlideproofError(Exception):
    """Something that the user can act on. The message names the cause and the way out."""

    exit_code = 1


class InputError(SlideproofError):
    """Bad usage, or an input that cannot be used."""

    exit_code = 2


class SetupError(SlideproofError):
    """A program, extra or key is missing."""

    exit_code = 2


def missing_extra(extra: str, feature: str) -> SetupError:
    return SetupError(f'{feature} needs the "{extra}" extra. In the slideproof checkout, run: pip install ".[{extra}]"')
