import pytest

from gazeshot.training.studies.catalog import load_study
from support.attention import write_marked_study, write_tiny_backbone
from support.needs import need_module


@pytest.fixture(scope="session")
def marked_folder(tmp_path_factory):
    return write_marked_study(tmp_path_factory.mktemp("marked"))


@pytest.fixture(scope="session")
def marked(marked_folder):
    return load_study(marked_folder)


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    need_module("torch")
    return write_tiny_backbone(tmp_path_factory.mktemp("backbone"))
