"""The public data: where each part comes from, on what terms, and which studies need it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Source:
    """A folder of the data folder. `files` are those that can be fetched from `url`, with their SHA-256."""

    folder: str
    content: str
    credit: str
    terms: str
    studies: tuple[str, ...]
    url: str = ""
    files: Mapping[str, str] = field(default_factory=dict)
    by_hand: str = ""  # how to add what cannot be fetched; {data} is the data folder
    patterns: tuple[str, ...] = ()  # the files that show how much is there, in each place it may be
    full_count: int = 0


FEATURES_FILE = "Image_features/CUB-VW.npy"
PET_FOLDERS = ("pets/images", "oxford-iiit-pet/images", "images", "pets")
_NO_LICENCE = "We found no licence. Cite the paper, and ask its authors before any use beyond research."
_PHOTOGRAPHS = "The photographs belong to their owners. Use them for non-commercial research only."

KARESSLI = Source(
    folder="karessli",
    content="Gaze of five observers; GoogLeNet features",
    credit="Karessli, Akata, Schiele and Bulling 2017, Gaze Embeddings for Zero-Shot Image Classification",
    terms=_NO_LICENCE,
    studies=("cub-vw", "cub-vwsw", "pets"),
    url="https://raw.githubusercontent.com/Noura-kr/CVPR17/fcfa437/Data",
    files={
        "Gaze_Datasets/CUB-VW/CUB-VW-processedGaze.csv": (
            "51e2272dac7660c0e94066b8ebc209caa9c05fcc50ab6d49230ba52a275169a7"
        ),
        "Gaze_Datasets/CUB-SW/CUB-SW-processedGaze.csv": (
            "277d6097459abe5b90a1206031f7450407467174d32be0b474f0dca7e6d8e3f5"
        ),
        "Gaze_Datasets/PETS/PETS-processedGaze.csv": (
            "8bf294f435d7509fe3b78555f1cf20cdbdad7fae4fedec024b023bc7dfa3e894"
        ),
        FEATURES_FILE: "3cb3f077d731bb4d67791efdfecc020d2f9e27ea37a746abf4bfe97570d876c4",
    },
)

SOURCES = (
    KARESSLI,
    Source(
        folder="cub-gha",
        content="Fixations on all CUB-200-2011 images",
        credit="Rong, Xu, Akata and Kasneci 2021, Human Attention in Fine-grained Classification",
        terms=_NO_LICENCE,
        studies=("cub-gha",),
        url="https://raw.githubusercontent.com/yaorong0921/CUB-GHA/d182dcfaaca28a7747dded9202eec55c274ace13/data_5runs",
        files={
            "Fixation_run1.txt": "9386b8cf85586855b02d86cae6005270f3b3f93b7d2e4cc2897e43e3708c1acf",
            "Fixation_run2.txt": "dadfcc9e254bdc665aab5621b4082e5fb4742c33b60db89e09273ce677d46ac3",
            "Fixation_run3.txt": "ba9e958544b830767027f962a57c0d4dbf5104b49daf9e683bd482e1c9501a55",
            "Fixation_run4.txt": "144ddc6b7d8fea00024fdb0ca9ffc71924ff1a3b810b9f47ffefcb806d13d558",
            "Fixation_run5.txt": "04a6c8e8d9e50f2291e8dc2772e0ee54cc4df68cb3b6416c5a3c4ac0a6f19b64",
        },
    ),
    Source(
        folder="CUB_200_2011",
        content="Bird images and attributes",
        credit="Wah, Branson, Welinder, Perona and Belongie 2011, The Caltech-UCSD Birds-200-2011 Dataset",
        terms=_PHOTOGRAPHS,
        studies=("cub-vw", "cub-vwsw", "cub-gha"),
        by_hand="Download CUB_200_2011.tgz (1.1 GB) from https://data.caltech.edu/records/65de6-vp158 and "
        "unpack it in {data}. cub-gha needs it, and so does cub-vwsw unless cub2010-crops is there. "
        "cub-vw needs it only for attributes.",
        patterns=("CUB_200_2011/images/*/[!.]*.jpg",),
        full_count=11_788,
    ),
    Source(
        folder="cub2010-crops",
        content="The birds that Karessli et al. showed",
        credit="Welinder et al. 2010, Caltech-UCSD Birds 200",
        terms=_PHOTOGRAPHS,
        studies=("cub-vw", "cub-vwsw"),
        by_hand="Optional. Put CUB-200-2010's class folders, such as 036.Northern_Flicker, in "
        "{data}/CUB_200_2010/images, or 224 px crops of them in {data}/cub2010-crops.",
        patterns=("CUB_200_2010/images/*/[!.]*.jpg", "cub2010-crops/*/[!.]*.jpg"),
        full_count=1882,
    ),
    Source(
        folder="pets",
        content="Cat and dog images",
        credit="Parkhi, Vedaldi, Zisserman and Jawahar 2012, Cats and Dogs",
        terms="The photographs belong to their owners. The terms are at https://www.robots.ox.ac.uk/~vgg/data/pets",
        studies=("pets",),
        by_hand="Download https://www.robots.ox.ac.uk/~vgg/data/pets/data/images.tar.gz and unpack it in "
        "{data}/pets.",
        patterns=tuple(f"{folder}/[!.]*.jpg" for folder in PET_FOLDERS),
        full_count=720,
    ),
    Source(
        folder="wikipedia-cub",
        content="An article on each bird",
        credit="Wikipedia's authors, as tokenised in the GitHub repository tzuf/ZEST",
        terms="Wikipedia's text is under CC BY-SA.",
        studies=("cub-vw", "cub-vwsw", "cub-gha"),
        by_hand="Optional, for the bag-of-words baseline. Save each bird's article as plain text under its "
        "CUB name, as in {data}/wikipedia-cub/036.Northern_Flicker.txt.",
        patterns=("wikipedia-cub/[!.]*.txt",),
        full_count=200,
    ),
)
