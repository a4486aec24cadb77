"""The one call into the OpenEXR package. As a script it takes the pixels on its standard input."""

import json
import sys
from collections.abc import Mapping
from typing import Any


def write(path: str, rows: Any, texts: Mapping[str, str]) -> None:
    """`rows` is contiguous float32 (height, width, 4), top row first. Raises RuntimeError."""
    import OpenEXR

    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage, **texts}
    OpenEXR.File(header, {"RGBA": rows}).write(path)


if __name__ == "__main__":
    import numpy as np

    path, shape, texts = json.loads(sys.argv[1])
    try:
        write(path, np.frombuffer(sys.stdin.buffer.read(), np.float32).reshape(shape), texts)
    except RuntimeError as error:
        sys.exit(str(error))
