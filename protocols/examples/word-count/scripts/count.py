"""Count the words of one file, and write the number to another."""

import sys
from pathlib import Path

count = len(Path(sys.argv[1]).read_text(encoding="utf-8").split())
Path(sys.argv[2]).write_text(f"{count}\n")
print(f"Counted {count} words")
