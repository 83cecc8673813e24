"""A process that keeps LibreOffice loaded, through its C interface, and converts one file for each line it reads.

It is run as a script, and imports only the standard library: `office_worker.py LIBRARY FOLDER`.
"""

import ctypes
import os
import signal
import sys
from ctypes import c_char_p, c_int, c_void_p
from pathlib import Path
from typing import Any

# Positions in the method tables of LibreOfficeKit.h, whose order is stable.
_DESTROY, _LOAD, _SAVE_AS = 1, 2, 2


def _call(instance: int, position: int, result: Any, *arguments: bytes | None) -> Any:
    table = ctypes.cast(instance, ctypes.POINTER(ctypes.POINTER(c_void_p)))[0]
    return ctypes.CFUNCTYPE(result, c_void_p, *[c_char_p] * len(arguments))(table[position])(instance, *arguments)


def main(library: str, folder: str) -> None:
    answers = os.dup(1)
    os.dup2(2, 1)  # LibreOffice prints as it likes
    start = ctypes.CDLL(library).libreofficekit_hook_2
    start.restype = c_void_p
    office = start(os.fsencode(Path(library).parent), Path(folder, "profile").as_uri().encode())
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # if the parent is killed, see the end of input and tidy up
    while office and (line := sys.stdin.readline()):
        source, target = line.encode().split()
        if document := _call(office, _LOAD, c_void_p, source):
            _call(document, _SAVE_AS, c_int, target, b"pdf", None)
            _call(document, _DESTROY, None)
        os.write(answers, b"\n")
    if office:  # exec ends LibreOffice's threads first, which could otherwise write the profile again
        os.execlp("rm", "rm", "-rf", "--", folder)
    os._exit(0)  # its own shutdown is slow, and can crash


if __name__ == "__main__":
    main(*sys.argv[1:])
