"""Prints pyproject.toml's lower bounds as exact versions, for pip's --constraint."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for requirement in [*project["dependencies"], *extras["kafka"], *extras["postgres"], *extras["tables"]]:
    bound = re.fullmatch(r"([\w.-]+)(?:\[\w+\])?[>~]=([\d.]+)(?:;.+)?", requirement)
    assert bound, f"{requirement} needs a lower bound"
    print(f"{bound[1]}=={bound[2]}")
