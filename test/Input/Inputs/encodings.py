"""Writes one program in several encodings into the given directory."""

import pathlib
import sys

TEXT = "// café\nfunc @main() {\n  return\n}\n"
FILES = {
    "clean": TEXT.encode(),
    "windows": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "latin1": TEXT.encode("latin-1"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16-be": TEXT.encode("utf-16-be"),
    "binary": bytes(range(1, 256)),
}

for name, contents in FILES.items():
    pathlib.Path(sys.argv[1], name + ".mlir").write_bytes(contents)
