"""A model's file: a zip archive of one JSON document and NumPy arrays. Nothing in it is ever run."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.abstention import Abstention
from classifier.arrays import Floats
from classifier.calibration import Calibration
from classifier.errors import ModelError
from classifier.fallback import Fallback
from classifier.languages.names import codes_of_first_format
from classifier.languages.reading import plain_features
from classifier.model import HeldOut, Model
from classifier.page import Page
from classifier.scorers import Centroids, Neighbours, Projected, Scorer
from classifier.weighting.blocks import BLOCKS
from classifier.weighting.scheme import Weighting
from classifier.weighting.vectorizer import Vectorizer

MODEL_FORMAT = 2
BUILT_IN_FILE = "built-in.model"
_HEADER = "model.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError),
    *(LookupError, ValueError, TypeError, AttributeError),
)

Arrays = Mapping[str, NDArray[Any]]


def load_model(path: str | PathLike[str] | None = None) -> Model:
    """Load a model file, or the built-in model."""
    source = Path(__file__).with_name(BUILT_IN_FILE) if path is None else Path(path)
    try:
        data = source.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read the model {source}: {error.strerror}.") from error
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            header = json.loads(archive.read(_HEADER))
            if header["format"] > MODEL_FORMAT:
                raise ModelError(
                    f"The model {source} is from a newer version of Skimhound (format {header['format']}). "
                    "Upgrade to use it."
                )
            arrays = {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
                if name.endswith(".npy")
            }
        return _checked(_restore(header, arrays))
    except _DAMAGE as error:
        problem = "is damaged or cut short" if data.startswith(b"PK") else "is not a Skimhound model"
        raise ModelError(f"The model file {source} {problem}.") from error


def model_bytes(model: Model, levels: int = 127) -> bytes:
    """The same model always gives the same bytes. Fewer `levels` for its weights make a smaller file."""
    header, arrays = _describe(model, levels)
    members = {_HEADER: json.dumps(header).encode()}
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def _describe(model: Model, levels: int) -> tuple[dict[str, Any], Arrays]:
    vectorizer = model.vectorizer
    header = {
        "format": MODEL_FORMAT,
        "name": model.name,
        "categories": model.categories,
        "weighting": vectorizer.weighting.to_dict(),
        "block_weights": dict(vectorizer.block_weights),
        "use_idf": vectorizer.use_idf,
        "page_count": vectorizer.page_count,
        "calibration": model.calibration._asdict(),
        "glossed": {language: each._asdict() for language, each in model.glossed.items()},
        "fallback": asdict(model.fallback),
        "doubts": asdict(model.abstention),
        "held_out": model.held_out._asdict(),
        "lexicon": " ".join(vectorizer.lexicon),
    }
    arrays = {
        "key_steps": np.diff(vectorizer.keys, prepend=0),
        "document_frequencies": vectorizer.document_frequencies.astype(np.int32),
        **_packed("plain_centroids", model.plain_centroids, levels),
        **_scorer_arrays(model.scorer, levels),
    }
    return header, arrays


def _scorer_arrays(scorer: Scorer, levels: int) -> Arrays:
    """The names of the arrays tell the kind of scorer."""
    if isinstance(scorer, Projected):
        return {"latent_axes": scorer.axes.astype(np.float16), **_scorer_arrays(scorer.scorer, levels)}
    if isinstance(scorer, Neighbours):
        return {
            "neighbour_starts": scorer.starts,
            "neighbour_pages": scorer.pages,
            "neighbour_values": scorer.values,
            "neighbour_labels": scorer.labels,
            "neighbour_voters": np.array(scorer.voters),
        }
    return {
        **_packed("directions", scorer.directions, levels),
        "scales": scorer.scales,
        "offsets": scorer.offsets,
    }


def _restore_scorer(arrays: Arrays, categories: int) -> Scorer:
    scorer: Centroids | Neighbours
    if "neighbour_starts" in arrays:
        starts, pages, values, labels, voters = (
            arrays[f"neighbour_{name}"] for name in ("starts", "pages", "values", "labels", "voters")
        )
        if not (starts[-1] == len(pages) == len(values) and pages.max() < len(labels)):
            raise ValueError("the neighbours do not agree")
        scorer = Neighbours(starts, pages, values, labels, categories, int(voters))
    else:
        scorer = Centroids(_unpacked("directions", arrays), arrays["scales"], arrays["offsets"])
    return Projected(arrays["latent_axes"].astype(np.float32), scorer) if "latent_axes" in arrays else scorer


def _restore(header: Mapping[str, Any], arrays: Arrays) -> Model:
    vectorizer = Vectorizer(
        weighting=Weighting.from_dict(header["weighting"]),
        block_weights={name: float(weight) for name, weight in header["block_weights"].items()},
        use_idf=bool(header["use_idf"]),
        lexicon=header["lexicon"].split(" "),
        keys=np.cumsum(arrays["key_steps"], dtype=np.int64),
        document_frequencies=arrays["document_frequencies"],
        page_count=int(header["page_count"]),
    )
    return Model(
        name=str(header["name"]),
        categories=tuple(map(str, header["categories"])),
        vectorizer=vectorizer,
        scorer=_restore_scorer(arrays, len(header["categories"])),
        plain_centroids=_unpacked("plain_centroids", arrays),
        calibration=Calibration(**header["calibration"]),
        fallback=Fallback(**header["fallback"]),
        abstention=_restore_abstention(header),
        held_out=HeldOut(**header["held_out"]),
        glossed={language: Calibration(**each) for language, each in header.get("glossed", {}).items()},
    )


def _restore_abstention(header: Mapping[str, Any]) -> Abstention:
    abstention = Abstention(**header["doubts"])
    if header["format"] > 1:
        return abstention
    return replace(abstention, languages=codes_of_first_format(abstention.languages))


def _checked(model: Model) -> Model:
    """The archive's checksums find damage by accident. This finds parts that do not belong together."""
    vectorizer, categories = model.vectorizer, len(model.categories)
    shapes_agree = (
        model.scorer.shape == (len(vectorizer.keys), categories)
        and model.plain_centroids.shape == (vectorizer.word_count, categories)
        and vectorizer.document_frequencies.shape == vectorizer.keys.shape
    )
    if not shapes_agree or not set(vectorizer.block_weights) <= set(BLOCKS):
        raise ValueError("the parts of the model do not agree")
    words = " ".join([*vectorizer.words_at(np.arange(vectorizer.word_count)[:20]), ""])
    sample = Page(text=words)
    _, vector, logits, _ = model.read(sample, plain_features(sample, vectorizer.weighting, None))
    if not vector.known_words or not np.isfinite(logits).all():
        raise ValueError("the model gives no scores")
    return model


def _packed(name: str, matrix: Floats, levels: int) -> Arrays:
    """A byte for each value and a step for each row: a quarter of the size, and as good a model."""
    steps = (np.abs(matrix).max(axis=1) / levels).astype(np.float32)
    rounded = np.rint(matrix / np.maximum(steps, 1e-30)[:, None]).astype(np.int8)
    return {f"{name}_levels": rounded, f"{name}_steps": steps}


def _unpacked(name: str, arrays: Arrays) -> Floats:
    matrix: Floats = arrays[f"{name}_levels"] * arrays[f"{name}_steps"][:, None]
    return matrix
