import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from gazeshot.cli.main import app

ROOT = Path(__file__).parents[2]
PAGES = {
    page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
EXAMPLES = {page: re.findall(r"```python\n(.*?)```", text, re.S) for page, text in PAGES.items()}


@pytest.mark.parametrize("page", [page for page in PAGES if EXAMPLES[page]], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path):
    (tmp_path / "example.py").write_text("\n".join(EXAMPLES[page]), encoding="utf-8")
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_documented_commands_and_options_exist():
    commands = get_command(app).commands
    for page, text in PAGES.items():
        for name, rest in re.findall(r"(?m)(?:^|`)gazeshot ([a-z]+)([^`#|\n]*)", text):
            if name not in commands:
                continue
            parts = [commands[name], *getattr(commands[name], "commands", {}).values()]
            known = {
                flag for part in parts for one in part.params for flag in (*one.opts, *one.secondary_opts)
            }
            assert set(re.findall(r" (--[a-z0-9-]+)", rest)) <= {*known, "--help"}, (
                f"{page.name}: {name}{rest}"
            )
    assert all(f"`{name}" in PAGES[ROOT / "docs" / "commands.md"] for name in commands)
