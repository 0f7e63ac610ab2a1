"""Builds a cubin from each test that is marked to run on a GPU."""

import os
import subprocess
import sys
from pathlib import Path

tests = Path(sys.argv[1])
threads = (tests / "Run/Inputs/threads.mlir").read_text()
count = 0
for path in sorted(tests.glob("*/*.mlir")):
    text = path.read_text()
    if "%check-threads" in text:
        text += threads
    elif "%check-targets" not in text and "%check-gpu" not in text:
        continue
    is_new = "clusters in" in text or path.parent.name == "TensorCores"
    arch = "sm_90" if is_new else ["sm_75", "sm_80", "sm_90", "sm_120"][count % 4]
    print(path, arch, file=sys.stderr)
    command = ["heddle", "build", "--target=cuda", f"--arch={arch}", "--emit=cubin", "-"]
    subprocess.run([*command, "-o", os.devnull], input=text, text=True, check=True)
    count += 1
print(count, "assembled")
