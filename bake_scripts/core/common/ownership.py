"""Whether a file that is in the way is ours to replace. A recorded digest decides, never the name."""

from enum import Enum


class Owner(Enum):
    """Each value completes a sentence about the file, in the refusal of an export."""

    US = "may be replaced"
    EDITOR = "was edited since the last export"
    STRANGER = "is not from an earlier export"


def owner_of(found: str | None, recorded: str | None, new: str) -> Owner:
    """A file is safe to replace if it is absent (None), or holds what we last wrote or would write now."""
    if found is None or found in (recorded, new):
        return Owner.US
    return Owner.EDITOR if recorded else Owner.STRANGER
