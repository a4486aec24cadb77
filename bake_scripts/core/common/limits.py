"""The sizes of image that every feature accepts."""

MIN_SIZE, MAX_SIZE = 4, 16384
