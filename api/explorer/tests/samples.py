"""Small files of each kind."""

import io
import json
import struct
import tarfile
import zlib


def png(width, height, level=lambda x, y: 90):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(bytes([0, *(level(x, y) for x in range(width))]) for y in range(height))
    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def tar(members):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as writer:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            writer.addfile(entry, io.BytesIO(content))
    return archive.getvalue()


def parquet(numbers):
    """One required int32 column named n, with fewer than 16 rows, in Thrift's compact protocol."""
    rows = bytes([2 * len(numbers)])
    values = struct.pack(f"<{len(numbers)}i", *numbers)
    size = bytes([2 * len(values)])
    page = (
        b"\x15\x00\x15"
        + size
        + b"\x15"
        + size
        + b"\x2c\x15"
        + rows
        + b"\x15\x00\x15\x06\x15\x06\x00\x00"
        + values
    )
    total = bytes([2 * len(page)])
    schema = b"\x19\x2c\x48\x01r\x15\x02\x00\x15\x02\x25\x00\x18\x01n\x00"
    column = (
        b"\x15\x02\x19\x15\x00\x19\x18\x01n\x15\x00\x16"
        + rows
        + b"\x16"
        + total
        + b"\x16"
        + total
        + b"\x26\x08\x00"
    )
    group = b"\x19\x1c\x26\x08\x1c" + column + b"\x00\x16" + total + b"\x16" + rows + b"\x00"
    footer = b"\x15\x02" + schema + b"\x16" + rows + b"\x19\x1c" + group + b"\x00"
    return b"PAR1" + page + footer + struct.pack("<I", len(footer)) + b"PAR1"


def coco():
    """One image of 200 by 100 with one person, who has three keypoints, of which the last is not labelled."""
    person = {
        "id": 1,
        "image_id": 7,
        "category_id": 1,
        "bbox": [20, 10, 60, 50],
        "iscrowd": 0,
        "area": 3000,
        "keypoints": [40, 20, 2, 60, 50, 2, 0, 0, 0],
        "segmentation": [[20, 10, 80, 10, 80, 60, 20, 60]],
    }
    annotations = {
        "images": [{"id": 7, "file_name": "a.png", "width": 200, "height": 100}],
        "annotations": [person],
        "categories": [{"id": 1, "name": "person", "keypoints": ["nose", "chin", "neck"]}],
    }
    return {"coco/annotations/train.json": json.dumps(annotations), "coco/train/a.png": png(200, 100)}


def yolo():
    return {
        "yolo/images/a.png": png(200, 100),
        "yolo/labels/a.txt": "0 0.25 0.35 0.3 0.5\n",
        "yolo/classes.txt": "person\n",
    }


def voc():
    annotation = """<annotation><filename>a.png</filename><size><width>200</width><height>100</height></size>
        <object><name>person</name><difficult>0</difficult><truncated>0</truncated>
        <bndbox><xmin>20</xmin><ymin>10</ymin><xmax>80</xmax><ymax>60</ymax></bndbox></object></annotation>"""
    return {"voc/Annotations/a.xml": annotation, "voc/JPEGImages/a.png": png(200, 100)}
