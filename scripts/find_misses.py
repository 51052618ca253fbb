"""Search generated programs for outside text that reaches `eval` and is not reported.

Each miss is shrunk, and written to a folder that is named for the moves that it needs.
Exits 1 if there is one.
"""

from __future__ import annotations

import argparse
import random
import sys
import time
from collections import Counter
from itertools import chain
from pathlib import Path

from execlint.engine.running.worker import load_analyser


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the misses")
    parser.add_argument("--seconds", type=float, default=60, help="of processor time [60]")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    load_analyser()
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
    from marker.programs import (
        features,
        files_of,
        marker_arrives,
        plain_programs,
        random_program,
        shrunk,
    )
    from marker.verdict import fault

    chance, counts = random.Random(arguments.seed), Counter[str]()
    plain = (program for _, program in plain_programs())
    for program in chain(plain, iter(lambda: random_program(chance), None)):
        if time.process_time() > arguments.seconds:
            break
        counts["programs"] += 1
        counts["deliver the marker"] += marker_arrives(files_of(program))
        if not fault(program):
            continue
        counts["missed"] += 1
        small = shrunk(program, fault)
        name = "+".join(sorted(set(features(small)))) or "plain"
        place = arguments.folder / fault(small) / name[:200]
        if not place.exists():
            counts["kinds written"] += 1
            place.mkdir(parents=True)
            for path, text in files_of(small).items():
                (place / path).write_text(text)
    print(", ".join(f"{count} {what}" for what, count in counts.items()))
    return 1 if counts["missed"] else 0


if __name__ == "__main__":
    sys.exit(main())
