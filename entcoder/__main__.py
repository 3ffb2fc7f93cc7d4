"""The `entcoder` command, which tunes the process before it imports anything large."""

import gc
import os


def main() -> None:
    # NumPy would start a thread a core for linear algebra, which no command uses.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    from entcoder import cli

    try:
        cli.main()
    finally:
        gc.freeze()  # or Python would go through them all again as it exits


if __name__ == "__main__":
    main()
