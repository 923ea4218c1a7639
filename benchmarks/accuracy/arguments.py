"""The command line of the measures that read the `values` corpus."""

import argparse
from pathlib import Path


def corpus_arguments(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="holds `values`")
    parser.add_argument("--failures", action="store_true", help="list what is not right")
    return parser.parse_args()
