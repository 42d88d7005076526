"""gazeshot's own stream: `Samples.values[:, 1:]` as double64, described by the XDF gaze convention."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, tostring

from gazeshot.stream.layouts.description import add_texts, geometry_texts
from gazeshot.stream.samples import COLUMNS
from gazeshot.stream.screen import Geometry, Screen

OWN_LABELS = COLUMNS[1:]
_EYE_CHANNELS = (("ScreenX", "pixels"), ("ScreenY", "pixels"), ("Diameter", "millimeters"))
_CHANNELS = (
    *((eye, *channel) for eye in ("left", "right") for channel in _EYE_CHANNELS),
    ("both", "Distance", "millimeters"),
)


def own_desc_xml(screen: Screen, *, simulated: bool = False, acquisition: Mapping[str, str] = {}) -> str:
    """The `<desc>` element of a stream that gazeshot sends."""
    desc = Element("desc")
    channels = SubElement(desc, "channels")
    for label, (eye, kind, unit) in zip(OWN_LABELS, _CHANNELS, strict=True):
        add_texts(channels, "channel", {"label": label, "eye": eye, "type": kind, "unit": unit})
    add_texts(desc, "acquisition", {"application": "gazeshot", **acquisition})
    # Tells pyxdf not to smooth gaps away.
    add_texts(desc, "synchronization", {"can_drop_samples": "true"})
    add_texts(desc, "gazeshot", {**geometry_texts(Geometry.of(screen)), "simulated": str(simulated).lower()})
    return tostring(desc, encoding="unicode")
