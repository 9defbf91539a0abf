"""The comparisons: the main table with its goals, and the wide one."""

from dataclasses import replace

from .caching import CACHING
from .filtered import FILTERED
from .lines import JSON_LINES
from .model import CORES, Contender, Setting, Workload, over_tcp
from .packing import PACKING
from .parquet import PARQUET
from .recipes import RECIPES
from .tasks import Images, Table, Task, Tokens

_OURS = Contender("Batchwell", "ours.loader")
_OURS_CACHED = Contender("Batchwell", "ours.loader", {"cache": True})
_WORKER_COUNTS = sorted({CORES, CORES + 1, 2 * CORES})
_READS = ({"interleave": True}, {"interleave": False})
_SMOOTH, _ALIASED = {"antialias": True}, {"antialias": False}


def _tf_data(
    detail: str, options: Setting, goal: float | None = None, tunings: tuple[Setting, ...] = ({},)
) -> Contender:
    return Contender(f"tf.data{detail}", "tfdata.in_process", options, tunings, goal)


def _service(detail: str, options: Setting, goal: float, reads: tuple[Setting, ...] = ({},)) -> Contender:
    tunings = (*({"compression": None, **read} for read in reads), {"compression": "AUTO", **reads[0]})
    return Contender(f"tf.data service{detail}", "tfdata.service", options, tunings, goal, opens_ports=True)


def _image_loaders(goal: float) -> tuple[Contender, ...]:
    """Grain and DALI have no goal of their own, and take the fastest peer's where they beat it."""
    workers = tuple({"workers": count} for count in _WORKER_COUNTS)
    return (
        Contender("PyTorch DataLoader", "pytorch.data_loader", {}, workers, goal),
        Contender("Grain", "grain.dataset", {}, ({"threads": CORES + 1}, {"processes": CORES})),
        Contender(
            "DALI, CPU, antialiased", "dali.pipeline", {}, ({"threads": CORES}, {"threads": 2 * CORES})
        ),
    )


MAIN = (
    Workload(
        "first-pass",
        "First pass: TFRecord, resize to 224, padded boxes, batches of 32",
        Images(records=4096, boxes=True),
        (
            _OURS,
            over_tcp(_OURS),
            replace(_OURS_CACHED, name="Batchwell, cache filling", one_pass=True),
            _service(", antialiased", _SMOOTH, 2.5),
            _tf_data(", antialiased", _SMOOTH, 2),
            _tf_data(", no antialias", _ALIASED, 1.2),
            *_image_loaders(1.2),
        ),
    ),
    Workload(
        "later-epochs",
        "Later epochs: random resized crop and flip to 224, shuffled, batches of 32",
        Images(augment=True, shuffle=True),
        (
            _OURS_CACHED,
            over_tcp(_OURS_CACHED),
            _tf_data(", cache(), no antialias", {**_ALIASED, "cache": True}, 2),
            _tf_data(", cache(), antialiased", {**_SMOOTH, "cache": True}, 8),
            _tf_data(", decode and crop, no antialias", {**_ALIASED, "cache": False}),
            *_image_loaders(10),
        ),
    ),
    Workload(
        "tokens",
        "Token lists of 16 to 255 int64 ids, padded, batches of 256; only Batchwell shuffles",
        Tokens(),
        (_OURS, over_tcp(_OURS), _tf_data("", {}, 2, _READS), _service("", {}, 3, _READS)),
    ),
    Workload(
        "csv",
        "Four numeric CSV columns, batches of 1,024",
        Table(),
        (_OURS, _tf_data("", {}, 3, _READS), _service("", {}, 4, _READS)),
    ),
)

_TORCH = Contender("PyTorch DataLoader", "pytorch.data_loader", {"workers": CORES})
_TF_DATA = _tf_data("", {}, tunings=_READS)
_BARE = Contender("Batchwell, bare socket", "ours.bare")
_BARE_JSON = Contender("Batchwell, JSON, bare socket", "ours.bare", {"wire": "json"})


def _beside(name: str, title: str, task: Task, peer: Contender) -> Workload:
    return Workload(name, title, task, (_OURS, peer))


def _json(name: str, title: str, task: Task) -> Workload:
    return Workload(f"json-{name}", f"{title} as JSON, beside msgpack", task, (_BARE_JSON, _BARE))


WIDE = (
    *RECIPES,
    *CACHING,
    _beside("float32", "Photos to normalized float32, hwc", Images(dtype="float32"), _TORCH),
    _beside(
        "float32-chw", "Photos to normalized float32, chw", Images(dtype="float32", layout="chw"), _TORCH
    ),
    _beside(
        "float16-chw", "Photos to normalized float16, chw", Images(dtype="float16", layout="chw"), _TORCH
    ),
    _beside("uint8-chw", "Photos to uint8, chw", Images(layout="chw"), _TORCH),
    _beside("bicubic", "Photos, bicubic", Images(filter="bicubic"), _TORCH),
    _beside("lanczos", "Photos, Lanczos", Images(filter="lanczos"), _TORCH),
    _beside("crop", "Random resized crop and flip, no cache", Images(augment=True, shuffle=True), _TORCH),
    _beside("grey", "Grey JPEGs to one channel", Images(kind="grey"), _TORCH),
    _beside("png", "PNGs", Images(kind="png", records=512), _TORCH),
    _beside("large", "8-megapixel JPEGs, batches of 2", Images(kind="large", records=64, batch=2), _TORCH),
    _beside("manifest", "Photos named by a CSV", Images(source="manifest"), _TORCH),
    _beside("folder", "Photos in class folders", Images(source="folder"), _TORCH),
    _beside("tar", "Photos in tar shards", Images(source="tar"), _TORCH),
    _beside(
        "gzip",
        "Photos in gzip TFRecords; Batchwell inflates them once, before its first batch",
        Images(source="gzip", records=512),
        _tf_data(", no antialias", _ALIASED),
    ),
    _beside("photos-1", "Photos, batches of 1", Images(batch=1), _TORCH),
    _beside("ragged", "Token lists, ragged", Tokens(mode="ragged"), _TF_DATA),
    _beside("bucketed", "Token lists, bucketed", Tokens(mode="bucketed"), _TF_DATA),
    _beside("strings", "Lists of 16 to 255 words, padded", Tokens(records=32_768, words=True), _TF_DATA),
    _beside("tokens-1", "Token lists, batches of 1", Tokens(batch=1), _TF_DATA),
    _beside("tokens-4096", "Token lists, batches of 4,096", Tokens(batch=4096), _TF_DATA),
    _beside("csv-1", "CSV, batches of 1", Table(batch=1), _TF_DATA),
    _beside("csv-4096", "CSV, batches of 4,096", Table(batch=4096), _TF_DATA),
    *PACKING,
    *PARQUET,
    JSON_LINES,
    _json("photos", "Photos", Images()),
    _json("tokens", "Token lists", Tokens()),
    _json("csv", "CSV", Table()),
    Workload(
        "ceiling-client",
        "Loader beside a bare read of the same stream: decoded and resized photos",
        Images(),
        (over_tcp(_OURS), replace(_BARE, goal=0.9)),
    ),
    Workload(
        "ceiling-client-cached",
        "Loader beside a bare read of the same stream: cached photos, cropped and flipped",
        Images(augment=True, shuffle=True),
        (over_tcp(_OURS_CACHED), replace(_BARE, options={"cache": True}, goal=0.9)),
    ),
    Workload(
        "ceiling-resize",
        "Resized photos beside photos only decoded and sent, in ragged batches",
        Images(),
        (_BARE, Contender("Batchwell, no resize", "ours.bare", {"task": Images(resize=False)}, goal=0.9)),
    ),
    FILTERED,
)
