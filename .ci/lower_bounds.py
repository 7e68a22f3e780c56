"""Prints pyproject.toml's lower bounds as exact versions, for pip's --constraint."""

import re
import tomllib
from pathlib import Path

for requirement in tomllib.loads(Path("pyproject.toml").read_text())["project"]["dependencies"]:
    bound = re.fullmatch(r"([\w.-]+)(?:\[\w+\])?[>~]=([\d.]+)(?:;.+)?", requirement)
    assert bound, f"{requirement} needs a lower bound"
    print(f"{bound[1]}=={bound[2]}")
