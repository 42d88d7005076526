"""Pretrained convolutional networks, by their name on Hugging Face or their folder."""

import threading

import torch
from torch import Tensor, nn

from gazeshot.stream.errors import GazeshotError

# transformers changes global state while it loads a model.
_LOADING = threading.Lock()


class Backbone(nn.Module):
    """From (pictures, height, width, 3) bytes to one feature vector a picture."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, network: nn.Module, mean: list[float], deviation: list[float]) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("mean", 255 * torch.tensor(mean)[:, None, None])
        self.register_buffer("deviation", 255 * torch.tensor(deviation)[:, None, None])

    def normalise(self, pixels: Tensor) -> Tensor:
        return (pixels.permute(0, 3, 1, 2).float() - self.mean) / self.deviation

    def grid(self, normalised: Tensor) -> Tensor:
        """The last feature maps, (pictures, channels, rows, columns)."""
        maps: Tensor = self.network(normalised).last_hidden_state
        return maps

    def forward(self, pixels: Tensor) -> Tensor:
        return self.grid(self.normalise(pixels)).mean((2, 3))


def load_backbone(name: str) -> Backbone:
    """Only safetensors weights are read, and no code that comes with a model is run."""
    with _LOADING:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            network = transformers.AutoModel.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
            )
            preparation, _ = transformers.ImageProcessingMixin.get_image_processor_dict(name)
            backbone = Backbone(network, preparation["image_mean"], preparation["image_std"]).eval()
            with torch.no_grad():
                backbone(torch.zeros((1, 64, 64, 3), dtype=torch.uint8))
        except (OSError, ValueError, ImportError, LookupError, RuntimeError) as error:
            cause = str(error).strip().partition("\n")[0][:200]
            raise GazeshotError(
                f"The backbone {name} cannot be used ({cause}). Give the Hugging Face name or folder of a "
                "convolutional transformers model, such as microsoft/resnet-50, and check the connection."
            ) from None
    return backbone


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def placed(module: nn.Module, device: torch.device) -> None:
    """Move a module to a device, in the memory layout in which convolutions are fastest."""
    module.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
