"""Starts the command. Its imports are a good part of a short run, so an interrupt may land in them."""

import sys


def start() -> None:
    try:
        from ttxform.cli.main import run

        run()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    start()
