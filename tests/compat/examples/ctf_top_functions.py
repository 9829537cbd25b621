#!/usr/bin/python3
"""Counts the samples of each function in a trace of `perfmill convert --to-ctf DIR --symbols`."""

import sys
from collections import Counter

import bt2  # type: ignore[import-not-found]


def main(directory: str) -> None:
    samples: Counter[tuple[str, str]] = Counter()
    lost = 0
    for message in bt2.TraceCollectionMessageIterator(directory):
        if isinstance(message, bt2._DiscardedEventsMessageConst):
            lost += message.count or 0
        elif isinstance(message, bt2._EventMessageConst) and "perf_function" in message.event.payload_field:
            samples[str(message.event["perf_function"]), str(message.event["perf_binary"])] += 1
    for (function, binary), count in samples.most_common():
        print(f"{count} {function} ({binary})")
    print(f"{lost} lost")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} DIR")
    main(sys.argv[1])
