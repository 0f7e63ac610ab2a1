"""Times a function through Python. Its arguments are those of caller.c."""

import sys
import timeit
from pathlib import Path

import heddle
import numpy as np
import numpy.typing as npt


def read_array(text: str) -> npt.NDArray[np.generic]:
    path, element, *sizes = text.split(",")
    data = np.fromfile(path, np.uint8)
    room = np.empty(data.size + 128, np.uint8)
    aligned = room[-room.ctypes.data % 128 :][: data.size]
    aligned[:] = data
    return aligned.view(np.float32 if element == "f32" else np.int32).reshape([*map(int, sizes)])


def main() -> None:
    file, name, launches, *texts = sys.argv[1:]
    names = {
        "function": heddle.compile(Path(file), target="cpu")[name],
        "arrays": [*map(read_array, texts)],
    }
    timer = timeit.Timer("function(*arrays)", globals=names)
    timer.timeit(1)
    print(0, min(timer.repeat(10, int(launches))))


if __name__ == "__main__":
    main()
