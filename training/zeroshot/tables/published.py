"""The accuracies that Karessli et al. 2017 state, in their text and tables."""

SIDE_INFO = {
    "cub-vw": {
        "saliency": 35.8,
        "random": 39.5,
        "centre": 41.5,
        "bubbles": 43.2,
        "words": 55.2,
        "attributes": 72.9,
        "gaze": 73.9,
        "attributes,gaze": 78.2,
    },
    "cub-vwsw": {"random": 9.0, "bubbles": 10.3, "words": 24.0, "gaze": 26.0, "attributes": 42.7},
    "pets": {"random": 21.0, "words": 33.5, "gaze": 46.6},
}
# On CUB-VW, by fusion and by how many gaze features GFS uses. The other figures are only plotted.
GFS = {("avg", 6): 56.6, ("early", 6): 69.8, ("late", 6): 69.6, ("early", 5): 73.9}
GAZE_TO_BUBBLES = (73.9, 69.7, 64.0, 55.0, 49.2, 43.2)
# Images, classes and gaze tracks.
SIZES = {"cub-vw": (464, 14, 2320), "cub-vwsw": (2346, 60, 11730), "pets": (720, 24, 3600)}


def side_info_figure(study: str, side_info: tuple[str, ...]) -> float | None:
    return SIDE_INFO.get(study, {}).get(",".join(sorted(side_info)))
