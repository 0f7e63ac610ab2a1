"""Prints the benchmark's product, for TEMPLATE M N K TYPE, with one repeat."""

import sys
from pathlib import Path
from string import Template

text = Path(sys.argv[1]).read_text().replace("0 to 20 iter_args", "0 to 1 iter_args")
print(Template(text).substitute(dict(zip(["m", "n", "k", "type"], sys.argv[2:], strict=True))))
