"""The part of a study whose image files are at hand."""

from dataclasses import replace

from gazeshot.training.studies.study import Study


def with_image_files(study: Study) -> Study:
    """Leave out the images that have neither features nor a file, and the classes that then have no image."""
    images = tuple(image for image in study.images if image.path is not None)
    if study.features is not None or len(images) in (0, len(study.images)):
        return study
    pictured = {image.label for image in images}
    kept = [at for at, label in enumerate(study.classes) if label in pictured]
    return replace(
        study,
        classes=tuple(study.classes[at] for at in kept),
        images=images,
        trials=tuple(trial for trial in study.trials if trial.label in pictured),
        splits=study.splits if len(kept) == len(study.classes) else (),
        families={label: family for label, family in study.families.items() if label in pictured},
        attributes=None if study.attributes is None else study.attributes[kept],
        articles={label: path for label, path in study.articles.items() if label in pictured},
    )
