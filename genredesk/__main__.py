"""The program's entry point."""

import os
import sys


def main() -> None:
    if getattr(sys, "frozen", False):
        import multiprocessing

        # A frozen worker is this same program; without this it would open another window.
        multiprocessing.freeze_support()
    # Work is spread over processes, and BLAS threads on top of them only contend.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    from genredesk.cli.main import cli

    cli(prog_name="genredesk")


if __name__ == "__main__":
    main()
