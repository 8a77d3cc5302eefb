"""`memtui` and `python -m memtui`."""

import sys


def main() -> None:
    from memtui.cli.main import run

    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
