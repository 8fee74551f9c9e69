"""What belongs to the user, and to no store: the data folder, lessons, and the model that they teach."""

import os
from pathlib import Path

from platformdirs import user_data_path

from classifier.errors import SkimhoundError


def user_folder() -> Path:
    """`$SKIMHOUND_HOME`, or the platform's place for an application's data. It is made if it is missing."""
    override = os.environ.get("SKIMHOUND_HOME")
    folder = Path(override).expanduser().absolute() if override else user_data_path("skimhound", False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SkimhoundError(
            f"Cannot make the data folder {folder}: {error.strerror}. Set SKIMHOUND_HOME to another folder."
        ) from error
    return folder
