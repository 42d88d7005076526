"""Image features, beside the same backbone in transformers. Needs the torch extra."""

import tempfile
import time
import uuid
from pathlib import Path

import numpy as np
from PIL import Image
from report import Row, show

from gazeshot.inference.encoder import DEFAULT_ENCODER
from gazeshot.training.features.extract import prepare_encoder
from gazeshot.training.studies.catalog import load_study

IMAGES = 24
SIZES_PX = ((500, 375), (4000, 3000))


def _photographs(folder: Path, size_px: tuple[int, int]) -> list[Path]:
    """Drawn birds with grain, each with a new comment so that the cache has never seen it."""
    grain = Image.effect_noise(size_px, 40).convert("RGB")
    paths = [folder / f"{size_px[0]}-{number}.jpg" for number in range(IMAGES)]
    for path, image in zip(paths, load_study("synthetic").images[::17], strict=False):
        Image.blend(Image.open(image.path).resize(size_px), grain, 0.1).save(path, comment=uuid.uuid4().hex)
    return paths


def measure() -> list[Row]:
    import torch
    import transformers

    encoder = prepare_encoder(DEFAULT_ENCODER)
    processor = transformers.BitImageProcessorPil.from_pretrained(DEFAULT_ENCODER)
    backbone = transformers.AutoModel.from_pretrained(DEFAULT_ENCODER)

    @torch.inference_mode()
    def peer(paths: list[Path]) -> np.ndarray:
        batches = ([Image.open(path) for path in paths[at : at + 8]] for at in range(0, len(paths), 8))
        return np.vstack(
            [backbone(**processor(batch, return_tensors="pt")).pooler_output for batch in batches]
        )

    def timed(encode, paths: list[Path]) -> tuple[float, np.ndarray]:
        start_s = time.perf_counter()
        features = encode(paths)
        return len(paths) / (time.perf_counter() - start_s), features

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for size_px in SIZES_PX:
            paths = _photographs(Path(folder), size_px)
            job = f"DINOv2-small features, {size_px[0]} x {size_px[1]} px"
            (our_rate, ours), (peer_rate, theirs) = timed(encoder.encode, paths), timed(peer, paths)
            cosines = (ours * theirs).sum(1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
            rows += [
                Row(job, "images/s", our_rate, "transformers", peer_rate),
                Row(f"{job}, from the cache", "images/s", timed(encoder.encode, paths)[0]),
                Row(f"{job}, least likeness to transformers'", "cosine", float(cosines.min())),
            ]
    return rows


if __name__ == "__main__":
    show(measure())
