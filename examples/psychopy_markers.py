"""A PsychoPy experiment that tells gazeshot what it shows. It needs only psychopy and pylsl.

    gazeshot live --record study/recordings/p01.xdf
    python psychopy_markers.py study/images p01

docs/markers.md describes the markers.
"""

import json
import random
import sys
from pathlib import Path

import pylsl
from psychopy import core, event, visual

images, observer = Path(sys.argv[1]), sys.argv[2]
paths = [path for path in images.glob("*/*") if path.suffix.lower() in (".jpg", ".jpeg", ".png")]
random.shuffle(paths)

info = pylsl.StreamInfo("PsychoPy", "Markers", 1, pylsl.IRREGULAR_RATE, "string", f"psychopy-{observer}")
outlet = pylsl.StreamOutlet(info)
if not outlet.wait_for_consumers(30):
    sys.exit("Nothing is reading the markers. Start `gazeshot live` first.")


def mark(marker):
    outlet.push_sample([json.dumps(marker)], pylsl.local_clock())


window = visual.Window(fullscr=True, units="pix", color="grey")
window.mouseVisible = False
dot = visual.Circle(window, radius=8, fillColor="black", lineColor=None)
screen_width, screen_height = map(float, window.size)

for path in paths:
    picture = visual.ImageStim(window, str(path))
    picture.size *= 0.7 * min(screen_width / picture.size[0], screen_height / picture.size[1])
    width, height = map(float, picture.size)
    # PsychoPy counts from the screen's centre with y up; markers count from its top left with y down.
    left = screen_width / 2 + float(picture.pos[0]) - width / 2
    top = screen_height / 2 - float(picture.pos[1]) - height / 2

    dot.draw()
    window.flip()
    core.wait(1)

    start = {
        "event": "trial_start",
        "image": path.relative_to(images).as_posix(),
        "class": path.parent.name,
        "observer": observer,
        "rect_px": [left, top, width, height],
    }
    picture.draw()
    window.callOnFlip(mark, start)
    window.flip()
    key = (event.waitKeys(maxWait=5, keyList=["left", "right", "escape"]) or [None])[0]
    window.callOnFlip(mark, {"event": "trial_end", "response": key, "discard": key == "escape"})
    window.flip()
    if key == "escape":
        break

core.wait(1)  # an outlet that closes drops what it has not yet delivered
window.close()
