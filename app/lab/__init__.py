"""The observer's side of a lab: the stimulus window, calibration, validation and the experiment."""

import os

# pygame greets on standard output, which is for results.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
# Without this, Windows reports a scaled desktop and blurs the window to fit.
os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")
# Ctrl-C and termination stay Python's to handle.
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
