"""The program's entry point."""

import atexit
import gc
import os
import sys

from genredesk import GC_THRESHOLD


def expand_wildcards(arguments: list[str]) -> list[str]:
    """Does for paths what Windows shells leave to the program: a leading ~, and * and ?."""
    import glob

    expanded: list[str] = []
    for before, argument in zip(["", *arguments], arguments, strict=False):
        is_text = before in ("--note", "--tag", "--genre", "--query", "--separator")
        path = os.path.expanduser(argument)  # noqa: PTH111
        if is_text or os.path.exists(argument):  # noqa: PTH110
            expanded.append(argument)
        else:
            found = glob.glob(path.replace("[", "[[]"), recursive=True)  # noqa: PTH207
            expanded += sorted(found) or [argument]
    return expanded


def main() -> None:
    if getattr(sys, "frozen", False):
        import multiprocessing

        # A frozen worker is this same program; without this it would open another window.
        multiprocessing.freeze_support()
    # Work is spread over processes, and BLAS threads on top of them only contend.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # no last collection as the program ends

    from genredesk.cli.main import cli

    # Click's own expansion takes "Disc [1]" for a pattern, and so for the folder "Disc 1".
    arguments = expand_wildcards(sys.argv[1:]) if os.name == "nt" else None
    cli(arguments, prog_name="genredesk", windows_expand_args=False)


if __name__ == "__main__":
    main()
