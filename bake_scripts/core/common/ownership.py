"""Whether a file that is in the way is ours to replace. A recorded digest decides, never the name."""

from enum import Enum


class Owner(Enum):
    """Each value completes a sentence about the file, in the refusal of an export."""

    US = "may be replaced"
    EDITOR = "was edited since the last export"
    STRANGER = "is not from an earlier export"


def owner_of(found: str | None, recorded: str | None, new: str) -> Owner:
    """From the digests of the file that is there, of what we last wrote there, and of what we would write."""
    if not found or found in (recorded, new):
        return Owner.US
    return Owner.EDITOR if recorded else Owner.STRANGER
