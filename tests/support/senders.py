"""What the known LSL senders describe and send, and XDF files as other programs write them."""

import struct
from math import nan

from gazeshot.stream.formats.xdf import chunks

EYES = ("left", "right")
# Both eyes, as fractions of the screen; then the same with the left eye lost.
GAZE = {"left": (0.25, 0.5, 3.0), "right": (0.75, 0.25, 4.0)}


def info_xml(channels, *, name="Tobii", kind="Gaze", count=None, form="float32", rate=300, desc=None):
    """A channel is a label, or a dictionary of its metadata."""
    entries = [one if isinstance(one, dict) else {"label": one} for one in channels]
    inner = "".join(
        f"<channel>{''.join(f'<{k}>{v}</{k}>' for k, v in one.items())}</channel>" for one in entries
    )
    return (
        f'<?xml version="1.0"?><info><name>{name}</name><type>{kind}</type>'
        f"<channel_count>{count or len(entries)}</channel_count><channel_format>{form}</channel_format>"
        f"<nominal_srate>{rate}</nominal_srate>{desc or f'<desc><channels>{inner}</channels></desc>'}</info>"
    )


def marker_xml(name="Markers"):
    return info_xml([], name=name, kind="Markers", count=1, form="string", rate=0)


def _channel(label, value, lost, eye="", **metadata):
    return (
        {"label": label, **metadata, **({"eye": eye} if eye else {})},
        value,
        lost if "left" in label else value,
    )


def app_tobii_pro():
    return [
        _channel(f"{eye}_{part}", value, nan, eye, type=kind, unit="" if part == "pupil" else "screencoords")
        for eye in EYES
        for part, kind, value in zip(
            ("x", "y", "pupil"), ("ScreenX", "ScreenY", "pupilsize"), GAZE[eye], strict=True
        )
    ]


def bcipy():
    labelled = [({"label": entry["label"]}, *values) for entry, *values in app_tobii_pro()]
    return [_channel("device_ts", 1e9, 0), _channel("system_ts", 1e12, 0), *labelled]


def titta(*, track_box=False):
    channels = []
    for eye in EYES:
        x, y, pupil = GAZE[eye]

        def add(label, kind, unit, value, eye=eye):
            lost = 0 if label.startswith("valid") else value
            channels.append(_channel(f"{label}.{eye}_eye", value, lost, eye, type=kind, unit=unit))

        def add_point(name, kind, unit, values):
            for axis, value in zip("xyz", values, strict=False):
                add(f"{axis}.{name}", f"{kind}{axis.upper()}", unit, value)

        def add_flags(part):
            add(f"valid.{part}", "ValidFlag", "bool", 1)
            add(f"available.{part}", "AvailableFlag", "bool", 1)

        add_point("position_on_display_area.gaze_point", "Screen", "normalized", (x, y))
        add_point("position_in_user_coordinates.gaze_point", "Intersection", "mm", (11, 170, 50))
        add_flags("gaze_point")
        add("diameter.pupil", "Diameter", "mm", pupil)
        add_flags("pupil")
        add_point("position_in_user_coordinates.gaze_origin", "Pupil", "mm", (30, 20, 600))
        if track_box:
            add_point("position_in_track_box_coordinates.gaze_origin", "Pupil", "normalized", (0.4, 0.5, 0.6))
        add_flags("gaze_origin")
        add("diameter.eye_openness", "EyeLidDistance", "mm", 9)
        add_flags("eye_openness")
    return [*channels, (None, 1234.5, 1234.5)]


def tobiilsl():
    channels = [_channel("device_time_stamp", 1e9, 0)]
    fields = {
        "gaze_origin_validity": lambda eye: [1],
        "gaze_origin_in_user_coordinate_system": lambda eye: [30, 20, 600],
        "gaze_origin_in_trackbox_coordinate_system": lambda eye: [0.4, 0.5, 0.6],
        "gaze_point_validity": lambda eye: [1],
        "gaze_point_in_user_coordinate_system": lambda eye: [11, 170, 50],
        "gaze_point_on_display_area": lambda eye: GAZE[eye][:2],
        "pupil_validity": lambda eye: [1],
        "pupil_diameter": lambda eye: GAZE[eye][2:],
    }
    for name, values_of in fields.items():
        for eye in EYES:
            for index, value in enumerate(values := values_of(eye)):
                label = f"{eye}_{name}" + f"_{index}" * (len(values) > 1)
                channels.append(
                    _channel(label, value, 0 if "validity" in name else nan, type="ET", unit="device")
                )
    return channels


def app_tobii():
    parts = ("Screen_X", "Screen_Y", "Pupil_X", "Pupil_Y", "Diameter", "Distance", "Confidence")
    return [
        _channel(f"{part}_{eye}", value, 4 if part == "Confidence" else -1, eye, type=part.replace("_", ""))
        for eye in EYES
        for part, value in zip(parts, (*GAZE[eye][:2], 0.3, 0.4, GAZE[eye][2], 600, 0), strict=True)
    ]


def xdf_convention():
    kinds = {"ScreenX": "pixels", "ScreenY": "pixels", "Radius": "millimeters", "PositionZ": "millimeters"}
    return [
        (
            {"label": f"ch{eye[0]}{kind}", "eye": eye, "type": kind, "unit": unit},
            value,
            nan if eye == "left" else value,
        )
        for eye, (x, y, pupil) in GAZE.items()
        for (kind, unit), value in zip(kinds.items(), (x * 1920, y * 1080, pupil / 2, 600), strict=True)
    ]


def stream_of(channels, **options):
    """The XML, and two rows: both eyes seen, and the left one lost."""
    described, seen, left_lost = zip(*channels, strict=True)
    return info_xml([one for one in described if one], count=len(channels), **options), [seen, left_lost]


def xdf_bytes(*parts):
    return chunks.MAGIC + chunks.chunk(chunks.FILE_HEADER, chunks.info_xml(version="1.0")) + b"".join(parts)


def header_chunk(stream, xml):
    return chunks.stream_chunk(chunks.STREAM_HEADER, stream, xml.encode())


def offset_chunk(stream, collected_s, offset_s):
    return chunks.stream_chunk(chunks.CLOCK_OFFSET, stream, struct.pack("<dd", collected_s, offset_s))
