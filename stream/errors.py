"""The one error type that is meant for users."""

from importlib.util import find_spec

_EXTRA_MODULES = {
    "torch": ("torch", "transformers", "captum", "onnxscript"),
    "cluster": ("distributed",),
    "window": ("pygame",),
}


class GazeshotError(Exception):
    """Bad input or a missing part. The message names the cause and the remedy."""


def require_extra(extra: str, purpose: str) -> None:
    """Stop with the install command unless an optional part is installed."""
    if any(find_spec(module) is None for module in _EXTRA_MODULES[extra]):
        raise GazeshotError(
            f"{purpose} needs the '{extra}' extra. In gazeshot's folder, run: pip install \".[{extra}]\""
        )
