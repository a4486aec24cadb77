"""The options that baking files adds to those of a bake."""

from ..bake.settings import BakeSettings
from ..core.common.options import Settings, option
from ..export.settings import ExportSettings

BATCH_TIME_LIMIT = 3600.0

_EXPORT = ExportSettings.options()


class AssetSettings(BakeSettings):
    """What a job file can set for each asset."""

    export: str = option(
        "none",
        "Export",
        "Also write each asset for an engine, in a folder of that name beside its maps",
        group="Batches",
        choices={"none": ("None", "Only bake"), **(_EXPORT["to"].choices or {})},
    )
    export_pipeline: str = option(
        "auto", "Pipeline", _EXPORT["pipeline"].help, group="Batches", choices=_EXPORT["pipeline"].choices
    )
    time_limit: float = option(
        0.0,
        "Time Limit",
        "Seconds after which an asset fails. 0 is an hour in a batch, and no limit for a single model",
        group="Batches",
        limits=(0, 1e7),
    )


class BatchSettings(Settings):
    """What only the command line can set: a job file is data, and cannot make code run."""

    force: bool = option(False, "Force", "Bake also what is up to date", group="Batches")
    jobs: int = option(
        0,
        "Jobs",
        "How many assets this machine bakes at once. 0 is one for every 4 cores, up to 4",
        group="Batches",
        limits=(0, 256),
    )
    scheduler: str = option(
        "", "Scheduler", "Bake on the workers of this Dask scheduler", group="Batches", kind="address"
    )
    trust_scripts: bool = option(
        False, "Trust Scripts", "Run the Python scripts and drivers in .blend files", group="Batches"
    )
