"""Usage: recipe.py PAGE HEADING

Follows one section of a page in the present folder. A block with a file's name after its language
is saved, the `sh` blocks are run, and their output must end with the `text` block.
"""

import re
import subprocess
import sys
from pathlib import Path

page, heading = sys.argv[1:]
section = Path(page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
script, shown = "", None
for language, name, text in re.findall(
    r"^```(\w+) ?(\S*)\n(.*?)^```$", section, re.MULTILINE | re.DOTALL
):
    if name:
        Path(name).write_text(text)
    elif language == "sh":
        script += text
    else:
        shown = text
printed = subprocess.run(
    ["bash", "-ec", script], check=True, stdout=subprocess.PIPE, text=True
).stdout
if not shown or not printed.endswith(shown):
    sys.exit(f"The page shows:\n{shown}\nThe commands printed:\n{printed}")
