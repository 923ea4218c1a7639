"""Rebuild every fitted weight in the package. The same corpus always gives the same weights.

    python -m benchmarks.accuracy.fit CORPUS

CORPUS holds the folders `tracking`, `tracking-small` and `segmentation`.
"""

import argparse
from pathlib import Path

import msgspec

from benchmarks.accuracy import segmentation
from benchmarks.accuracy.descent import fit_network, tabulate
from benchmarks.accuracy.examples import all_examples
from pagequilt.engine import following
from pagequilt.engine.following.network import WEIGHTS_FILE


def write_weights(corpus: Path) -> Path:
    weights = fit_network(tabulate(all_examples(corpus)))
    path = Path(following.__file__).with_name(WEIGHTS_FILE)
    path.write_bytes(msgspec.json.encode(weights) + b"\n")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the matcher's and segmenter's weights.")
    parser.add_argument("corpus", type=Path, help="holds the tracking and segmentation corpora")
    corpus = parser.parse_args().corpus
    print(write_weights(corpus))
    print(segmentation.write_weights(corpus))


if __name__ == "__main__":
    main()
