"""Starts the command. Its imports are a good part of a short run, so an interrupt may land in them."""

import gc
import sys


def start() -> None:
    # Classes and IR are webs of cycles that live to the end, so frequent collections only cost time.
    gc.set_threshold(200_000, 50, 100)
    try:
        from ttxform.cli.main import run

        run()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    start()
