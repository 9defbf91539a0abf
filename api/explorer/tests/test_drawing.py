"""Each format opens from the list of files, and all that a batch holds is drawn."""

import struct

import pytest
import samples
from driving import pick, run, settle, tab
from playwright.sync_api import expect

FLIPPED = {"transforms": [{"random_flip": {"p": 1}}]}


def place(mark, picture):
    """The centre of a mark, as shares of its picture."""
    a, b = mark.bounding_box(), picture.bounding_box()
    return [
        (a[start] + a[size] / 2 - b[start]) / b[size] for start, size in (("x", "width"), ("y", "height"))
    ]


def test_tables_and_shards_open_from_the_list(visit, serve):
    files = {
        "t.parquet": samples.parquet([4, 5]),
        "t.jsonl": samples.jsonl([{"n": 6}]),
        "ids.bin": struct.pack("<2050H", *range(2050)),
        "shards/0.tar": samples.tar({"a.cls": b"3"}),
        "shards/README.md": "Not a shard.",
    }
    page = visit(serve(files))
    pick(page, "t.parquet")
    expect(page.locator("#batch .value")).to_have_text(["4", "5"])
    pick(page, "t.jsonl")
    expect(page.locator("#batch .value")).to_have_text(["6"])
    pick(page, "ids.bin")
    page.get_by_role("button", name="Read it as token ids").click()
    expect(page.locator("#batch .value")).to_contain_text(["[0, 1, 2", "[1025, 1026"])
    pick(page, "shards")
    expect(page.get_by_title("0.tar")).to_be_visible()
    page.get_by_role("button", name="Open this folder").click()
    expect(page.locator("#batch .value").last).to_have_text("3")


def test_detection_formats_open_with_their_boxes(visit, serve):
    page = visit(serve(samples.coco() | samples.yolo() | samples.voc()))
    for *folders, name in (("coco", "annotations", "train.json"), ("yolo", "images"), ("voc", "Annotations")):
        page.get_by_role("button", name="Top").click()
        pick(page, *folders)
        page.get_by_label(f"Select {name}").check()
        page.get_by_role("button", name="Open 1 selected").click()
        settle(page)
        expect(page.locator("#batch .box")).to_have_text("person")
        assert place(page.locator(".box"), page.locator(".picture")) == pytest.approx([0.25, 0.35], abs=0.01)


def test_keypoints_and_masks_before_and_after_the_transforms(visit, serve):
    page = visit(serve(samples.coco()))
    features = {
        "image": {"image": FLIPPED},
        "keypoints": {"shape": [-1, 3, 3], "keypoints": {"image": "image", "flip": []}},
        "segmentation": {"shape": [-1], "mask": {"image": "image"}},
    }
    run(page, {"files": "coco/annotations/train.json", "features": features})
    expect(page.locator("#batch .point")).to_have_count(2)
    page.get_by_label("Enlarge record 0").click()
    alphas = """async (mask) => {
        const pen = new OffscreenCanvas(200, 100).getContext("2d");
        pen.drawImage(await createImageBitmap(mask), 0, 0);
        return [50, 150].map((x) => pen.getImageData(x, 30, 1, 1).data[3] > 0);
    }"""
    for title, x, tinted in (("Before transforms", 0.2, [True, False]), ("As served", 0.8, [False, True])):
        side = page.get_by_label(title)
        assert place(side.locator(".point").first, side.locator(".picture")) == pytest.approx(
            [x, 0.2], abs=0.01
        )
        assert side.locator(".mask").evaluate(alphas) == tinted


def test_a_records_views_stand_together(visit, serve):
    page = visit(serve({f"photos/a/{n}.png": samples.png(40, 30) for n in range(3)}))
    crop = {"transforms": [{"random_crop": {"height": 8, "width": 8}}]}
    views = {"small": {"from": "image", "image": crop}, "whole": {"from": "image", "image": FLIPPED}}
    run(page, {"files": "photos", "features": views})
    expect(page.locator(".views")).to_have_count(3)
    expect(page.locator(".views").last.locator("figcaption")).to_have_text(
        ["small#2 · 8\u00d78", "whole#2 · 30\u00d740"]
    )


def test_packed_rows_are_drawn_to_scale(visit, serve):
    page = visit(serve({"t.jsonl": samples.jsonl({"ids": [n] * n} for n in (2, 8, 4))}))
    run(page, {"files": "t.jsonl", "batch": {"mode": "packed", "length": 8, "size": 2}})
    for row, texts, lengths in ((0, ["#0", "#1"], [2, 6]), (1, ["#1", "#2", "pad \u00d72"], [2, 4, 2])):
        strip = page.get_by_label(f"Row {row}")
        expect(strip.locator("*")).to_have_text(texts)
        widths = [piece.bounding_box()["width"] for piece in strip.locator("*").all()]
        assert [8 * width / sum(widths) for width in widths] == pytest.approx(lengths, abs=0.05)
    page.get_by_title("#2: 4 values").click()
    expect(page.locator("#record .value")).to_have_text("[4, 4, 4, 4]")


def test_a_mix_shows_its_parts_and_its_labels_shares(visit, serve):
    page = visit(serve({"a.csv": "label\n" + "cat\n" * 4, "b.csv": "label\n" + "dog\n" * 4}))
    run(page, {"mix": [{"files": "a.csv", "weight": 3}, {"files": "b.csv", "weight": 1}]})
    expect(page.locator(".mix li")).to_contain_text(
        ["75% of an epoch · 6 in this batch", "25% of an epoch · 2 in this batch"]
    )
    page.locator("#batch tbody tr", has_text="b.csv").first.get_by_role("button").click()
    expect(page.locator("#record-title")).to_have_text("Record 0 of part 1")
    expect(page.locator("#record .value")).to_contain_text("dog")
    page.keyboard.press("Escape")
    tab(page, "Findings")
    expect(page.locator("#findings h2")).to_have_text(["a.csv: 4 records", "b.csv: 4 records", "Labels"])
    expect(page.get_by_label("Shares of label").locator("li")).to_have_text(["cat75% · 6", "dog25% · 2"])
