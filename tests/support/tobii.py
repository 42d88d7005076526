"""A stand-in for the Tobii Pro SDK's documented public API. It needs only the standard library.

test_tobii_sdk.py checks each of its public names and signatures against the real package.
"""

import csv
import itertools
import math
import struct
import threading
import time
from types import SimpleNamespace

CONSTANTS = (
    "EYETRACKER_GAZE_DATA",
    "EYETRACKER_NOTIFICATION_CONNECTION_LOST",
    "EYETRACKER_NOTIFICATION_DISPLAY_AREA_CHANGED",
    "EYETRACKER_NOTIFICATION_DEVICE_FAULTS",
    "EYETRACKER_NOTIFICATION_DEVICE_WARNINGS",
    "CALIBRATION_STATUS_FAILURE",
    "CALIBRATION_STATUS_SUCCESS",
    "VALIDITY_VALID_AND_USED",
    "VALIDITY_INVALID_AND_NOT_USED",
)
# What the SDK hands out, with the attributes that the stand-in gives each.
RECORDS = {
    "DisplayArea": ("width", "height", "top_left", "bottom_right"),
    "CalibrationResult": ("status", "calibration_points"),
    "CalibrationPoint": ("position_on_display_area", "calibration_samples"),
    "CalibrationSample": ("left_eye", "right_eye"),
    "CalibrationEyeData": ("position_on_display_area", "validity"),
}
CLOCK_AHEAD_S = 1234.5  # of this computer's, so that a missing correction shows
NAN2, NAN3 = (math.nan,) * 2, (math.nan,) * 3


class EyeTrackerConnectionFailedError(Exception):
    pass


class EyeTrackerInvalidOperationError(Exception):
    pass


def _record(kind, *values):
    return SimpleNamespace(**dict(zip(RECORDS[kind], values, strict=True)))


def eye(side, point=None, pupil_mm=3.0, origin_mm=(0.0, 150.0, 700.0)):
    """One eye's keys of a gaze dictionary. Without a point, the eye is lost."""
    fields = {
        "gaze_point_on_display_area": point or NAN2,
        "gaze_point_in_user_coordinate_system": NAN3,
        "gaze_origin_in_user_coordinate_system": origin_mm if point else NAN3,
        "pupil_diameter": pupil_mm if point else math.nan,
        **{f"{part}_validity": int(bool(point)) for part in ("gaze_point", "gaze_origin", "pupil")},
    }
    return {f"{side}_{name}": value for name, value in fields.items()}


def steady_gaze():
    return ((3333 * n, eye("left", (0.25, 0.5)) | eye("right", (0.25, 0.5))) for n in itertools.count())


def tx300_gaze(data_dir):
    """A real TX300 recording, as pairs of microseconds from its start and both eyes' keys."""
    with (data_dir / "formats" / "tx300_analytics_sdk_300hz.tsv").open(encoding="utf-8") as file:
        rows = [
            {name: float(text) for name, text in row.items()} for row in csv.DictReader(file, delimiter="\t")
        ]

    def eye_of(row, side):
        c = side[0].upper()
        point = (row[f"{c}GazePos2dx"], row[f"{c}GazePos2dy"]) if row[f"{c}Validity"] < 2 else None
        return eye(side, point, row[f"{c}PupilDm"], tuple(row[f"{c}EyePos3d{axis}"] for axis in "xyz"))

    return [(int(row["Time"] - rows[0]["Time"]), eye_of(row, "left") | eye_of(row, "right")) for row in rows]


def system_time_stamp():
    return round((time.perf_counter() + CLOCK_AHEAD_S) * 1e6)


class Hardware:
    """The tracker on the desk, which a test can unplug."""

    def __init__(self, serial="TX300-0001", rates_hz=(60.0, 120.0, 250.0, 300.0)):
        self.serial, self.rates_hz, self.rate_hz = serial, rates_hz, rates_hz[0]
        self.address = f"stand-in://{serial}"
        self.plugged = True
        self.subscribers = {}
        self.calibration, self.calibrating, self.points = b"", False, []
        self.misses = []  # calibration points that fail, once for each time listed

    def play(self, gaze):
        """Call back from a thread of its own, in real time, until the gaze ends or the cable is pulled."""
        self.started_us = system_time_stamp()

        def send():
            for offset_us, eyes in gaze:
                time.sleep(max(0, self.started_us + offset_us - system_time_stamp()) / 1e6)
                if not self.plugged:
                    return
                stamps = {"device_time_stamp": offset_us, "system_time_stamp": self.started_us + offset_us}
                self.notify("EYETRACKER_GAZE_DATA", stamps | eyes)

        threading.Thread(target=send, daemon=True).start()

    def notify(self, kind, data=None):
        for callback in list(self.subscribers.get(kind, ())):
            callback(data or {"system_time_stamp": system_time_stamp()})

    def unplug(self, notify=True):
        self.plugged = False
        if notify:
            self.notify("EYETRACKER_NOTIFICATION_CONNECTION_LOST")
        self.subscribers, self.rate_hz = {}, self.rates_hz[0]

    def reached(self):
        if not self.plugged:
            raise EyeTrackerConnectionFailedError("The connection to the eye tracker failed.")
        return self


def make_sdk(*desk, version="1.11.0"):
    """What `import tobii_research` gives on a computer with these trackers."""

    class EyeTracker:
        address = property(lambda self: self._hardware.address)
        serial_number = property(lambda self: self._hardware.serial)
        model = property(lambda _: "Stand-in TX300")
        firmware_version = property(lambda _: "1.0")

        def __init__(self, address):
            found = [hardware for hardware in desk if hardware.address == address]
            if not found:
                raise EyeTrackerConnectionFailedError("The connection to the eye tracker failed.")
            self._hardware = found[0].reached()

        def get_all_gaze_output_frequencies(self):
            return self._hardware.reached().rates_hz

        def get_gaze_output_frequency(self):
            return self._hardware.reached().rate_hz

        def set_gaze_output_frequency(self, gaze_output_frequency):
            if gaze_output_frequency not in self._hardware.reached().rates_hz:
                raise ValueError("Invalid parameter.")
            self._hardware.rate_hz = gaze_output_frequency

        def get_display_area(self):
            return _record("DisplayArea", 509.2, 286.4, (-254.6, 293.2, 50.0), (254.6, 6.8, 50.0))

        def subscribe_to(self, subscription_type, callback, as_dictionary=False):
            assert as_dictionary
            callbacks = self._hardware.reached().subscribers.setdefault(subscription_type, [])
            if callback in callbacks:
                raise EyeTrackerInvalidOperationError("Already subscribed with this callback.")
            callbacks.append(callback)

        def unsubscribe_from(self, subscription_type, callback=None):
            callbacks = self._hardware.reached().subscribers.get(subscription_type, [])
            callbacks[:] = [other for other in callbacks if callback not in (None, other)]

        def retrieve_calibration_data(self):
            return self._hardware.reached().calibration or None

        def apply_calibration_data(self, calibration_data):
            assert isinstance(calibration_data, bytes)
            self._hardware.reached().calibration = calibration_data

    def find_all_eyetrackers():
        return tuple(EyeTracker(hardware.address) for hardware in desk if hardware.plugged)

    return SimpleNamespace(
        __version__=version,
        EyeTracker=EyeTracker,
        ScreenBasedCalibration=ScreenBasedCalibration,
        EyeTrackerConnectionFailedError=EyeTrackerConnectionFailedError,
        EyeTrackerInvalidOperationError=EyeTrackerInvalidOperationError,
        find_all_eyetrackers=find_all_eyetrackers,
        get_system_time_stamp=system_time_stamp,
        **{name: name for name in CONSTANTS},
    )


class ScreenBasedCalibration:
    def __init__(self, eyetracker):
        self._hardware = eyetracker._hardware

    def enter_calibration_mode(self):
        hardware = self._expect(calibrating=False)
        hardware.calibrating, hardware.points = True, []

    def leave_calibration_mode(self):
        self._expect(calibrating=True).calibrating = False

    def collect_data(self, x, y):
        hardware = self._expect(calibrating=True)
        if (x, y) in hardware.misses:
            hardware.misses.remove((x, y))
            return "CALIBRATION_STATUS_FAILURE"
        hardware.points.append((x, y))
        return "CALIBRATION_STATUS_SUCCESS"

    def discard_data(self, x, y):
        hardware = self._expect(calibrating=True)
        hardware.points = [point for point in hardware.points if point != (x, y)]

    def compute_and_apply(self):
        hardware = self._expect(calibrating=True)
        if len(hardware.points) < 4:
            return _record("CalibrationResult", "CALIBRATION_STATUS_FAILURE", ())
        hardware.calibration = b"\xff\x00" + repr(sorted(hardware.points)).encode()
        points = []
        for x, y in hardware.points:
            used = _record("CalibrationEyeData", (x + 0.004, y), "VALIDITY_VALID_AND_USED")
            unused = _record("CalibrationEyeData", NAN2, "VALIDITY_INVALID_AND_NOT_USED")
            single_precision = struct.unpack("ff", struct.pack("ff", x, y))
            points.append(
                _record("CalibrationPoint", single_precision, [_record("CalibrationSample", used, unused)])
            )
        return _record("CalibrationResult", "CALIBRATION_STATUS_SUCCESS", points)

    def _expect(self, calibrating):
        if self._hardware.reached().calibrating != calibrating:
            raise EyeTrackerInvalidOperationError("The operation is invalid in this mode.")
        return self._hardware
