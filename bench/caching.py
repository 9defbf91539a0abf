"""What the cache gives in later epochs, and what filling it costs."""

from dataclasses import replace

from .model import Contender, Workload, over_tcp
from .tasks import Images

_CROPS = Images(augment=True, shuffle=True)
_CACHED = Contender("Batchwell", "ours.loader", {"cache": True})
_COMPACT = Contender("Batchwell", "ours.with_small_cache", {"cache": True, "times_files": 2.2})
_NO_CACHE = Contender("Batchwell, no cache", "ours.loader")
_DECODING = Contender(
    "tf.data, decode and crop, no antialias", "tfdata.in_process", {"antialias": False, "cache": False}
)
# Enough for a pass of seconds, in a cache that the default memory limit allows.
_ONE_PASS = replace(_CROPS, records=4096)

CACHING = (
    Workload(
        "cache-compact",
        "Later epochs: crop and flip to uint8, with a cache of 2.2 times the files",
        _CROPS,
        (_COMPACT, over_tcp(_COMPACT), replace(_DECODING, goal=3.5), _NO_CACHE),
    ),
    Workload(
        "cache-float32",
        "Later epochs: crop and flip to normalized float32, chw, with all pixels cached",
        replace(_CROPS, dtype="float32", layout="chw"),
        (_CACHED, over_tcp(_CACHED), replace(_COMPACT, name="Batchwell, cache of 2.2 times the files")),
    ),
    Workload(
        "cache-filling",
        "The epoch that fills the cache with pixels: crop and flip",
        _ONE_PASS,
        (replace(_CACHED, one_pass=True), replace(_NO_CACHE, one_pass=True, goal=0.8)),
    ),
    Workload(
        "cache-filling-compact",
        "The epoch that fills a cache of 2.2 times the files: crop and flip",
        _ONE_PASS,
        (replace(_COMPACT, one_pass=True), replace(_NO_CACHE, one_pass=True, goal=0.8)),
    ),
)
