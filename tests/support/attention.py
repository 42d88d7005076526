"""A study in which only gaze finds the class, and a backbone small enough to train in a test."""

import json

import numpy as np
from PIL import Image

from gazeshot.training.attention.runs.settings import Recipe, preset

COLOURS = {"red": (255, 40, 40), "green": (40, 255, 40), "blue [b]": (40, 40, 255)}
WIDTH, HEIGHT, MARK_PX = 96, 72, 18


def write_marked_study(folder, per_class=14):
    """Grey noise with a mark of the class's colour in one corner, where the simulated observer looks."""
    rng, rows = np.random.default_rng(0), ["image,x_px,y_px,duration_ms"]
    for label, colour in COLOURS.items():
        (folder / "images" / label).mkdir(parents=True)
        for number in range(per_class):
            pixels = rng.integers(90, 130, (HEIGHT, WIDTH, 3), np.uint8)
            left, top = rng.choice([2, WIDTH - MARK_PX - 2]), rng.choice([2, HEIGHT - MARK_PX - 2])
            pixels[top : top + MARK_PX, left : left + MARK_PX] = colour
            Image.fromarray(pixels).save(folder / "images" / label / f"{number}.png")
            rows.append(f"{label}/{number}.png,{left + MARK_PX / 2},{top + MARK_PX / 2},300")
    (folder / "fixations.csv").write_text("\n".join(rows), encoding="utf-8")
    return folder


def write_tiny_backbone(folder):
    import torch
    from transformers import ResNetConfig, ResNetModel

    torch.manual_seed(0)
    config = ResNetConfig(embedding_size=16, hidden_sizes=[32], depths=[1], layer_type="basic")
    ResNetModel(config).save_pretrained(folder)
    preparation = {"image_mean": [0.45] * 3, "image_std": [0.25] * 3}
    (folder / "preprocessor_config.json").write_text(json.dumps(preparation), encoding="utf-8")
    return str(folder)


def tiny_settings(backbone, **changes):
    usual = {"image_px": 48, "seeds": (0, 1), "recipe": Recipe(6, 6, 0.05, 0.01), "maps": ("gaze", "centre")}
    return preset("quick", backbone=backbone, **usual | changes)
