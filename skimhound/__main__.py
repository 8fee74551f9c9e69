import sys

from skimhound.clashes import PACKAGES, ROOT, hidden_by


def main() -> None:
    # The process is ours, so no `storage.py` in the current folder or on PYTHONPATH may stand in for ours.
    if any(map(hidden_by, PACKAGES)):
        sys.path.insert(0, str(ROOT))
    from skimhound import cli

    cli.main()


if __name__ == "__main__":
    main()
