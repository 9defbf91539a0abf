"""The page hides nothing, and misleads no one."""

import json
import subprocess

import pytest
import samples
from driving import COUNTING, TOKEN, copied, editor, output, pick, records, run, tab, within
from playwright.sync_api import expect

SHARDS = [f"a-long-name-of-a-dataset-train-{n:05}-of-00040.snappy.csv" for n in range(40)]


def test_spec_errors_are_marked_at_a_numbered_line(visit, serve):
    page = visit(serve({"t.csv": COUNTING}))
    start = '{"files": "t.csv",' + "\n" * 100
    for rest, word, cause in [
        ('"on_error": "skip" "format": "csv"}', '"format"', "a comma is missing"),
        ('"format": “csv”}', "“", "curly quote"),
        ('"batch": {"szie": 2}}', '"szie"', "unknown key"),
        ('"features": {"a": {"dtype": "int64", "from": "m"}}}', '"from"', '"m"'),
    ]:
        run(page, start + rest)
        page.locator("#editor").evaluate("editor => editor.scrollTop = 0")
        expect(page.locator("#problem")).to_contain_text(cause)
        page.get_by_role("button", name="Go there").click()
        expect(page.locator("#spec-colors > :nth-child(101) mark")).to_have_text(word)
        expect(page.locator("mark")).to_be_in_viewport()
        assert editor(page).evaluate("a => a.value.slice(a.selectionStart, a.selectionEnd)") == word
    assert (
        page.locator(".fault").evaluate("line => getComputedStyle(line, '::before').content")
        == "counter(line)"
    )
    run(page, {"files": "t.csv"})
    expect(page.locator("mark")).to_have_count(0)


def test_the_coloured_copy_follows_each_edit(visit, serve):
    page = visit(serve({"t.csv": COUNTING}))
    for text in ["a\nb\nc", "a\nb\nb\nc", "a\nc", "x\n\n\na\nc\n", "", "a\na", "a"]:
        editor(page).fill(text)
        assert page.locator("#spec-colors > div").all_text_contents() == text.split("\n")


def test_stored_padding_is_told_from_data(visit, serve):
    page = visit(serve({"t.jsonl": samples.jsonl([{"ids": [101, 5, 102] + [0] * 125}])}))
    run(page, {"files": "t.jsonl", "features": {"ids": {"dtype": "int64", "shape": [128]}}})
    expect(page.locator("#batch .tail")).to_have_text("ends in 0 \u00d7125")
    run(page, {"files": "t.jsonl", "features": {"ids": {"dtype": "int64", "shape": [-1], "trim": 0}}})
    expect(page.locator("#batch td")).to_have_text("[101, 5, 102]length 3")


def test_columns_keep_the_files_order_and_empty_cells_count(visit, serve):
    table = "zone,2019,age\n" + "north,1,20\n,2,40\n,3,30\n"
    page = visit(serve({"t.csv": table, "t.jsonl": samples.jsonl([{"z": 1, "a": 2}])}))
    pick(page, "t.jsonl")
    expect(page.locator("#batch thead th")).to_contain_text(["Record", "z", "a"])
    pick(page, "t.csv")
    expect(page.locator("#batch thead th")).to_contain_text(["Record", "zone", "2019", "age"])
    tab(page, "Findings")
    expect(page.locator("#findings tbody th")).to_contain_text(["zone", "2019", "age"])
    expect(page.locator("#findings td.number")).to_have_text(["2", "0", "0"])
    expect(page.locator("#findings tbody tr").last).to_contain_text("mean 30, standard deviation 8.16497")


def test_the_gallery_says_what_it_leaves_out(visit, serve):
    page = visit(serve({f"photos/a/{n}.png": samples.png(4, 4) for n in range(130)}))
    run(page, {"files": "photos", "batch": {"size": 130}})
    expect(page.locator("#batch figure")).to_have_count(128)
    expect(page.get_by_text("Showing 128 of the batch's 130 images.")).to_be_in_viewport()


def test_shards_can_be_told_apart_and_picked_at_once(visit, serve):
    page = visit(serve({f"shards/{name}": f"n\n{n}\n" for n, name in enumerate(SHARDS)}))
    page.set_viewport_size({"width": 1000, "height": 700})
    page.get_by_title("shards").dblclick(delay=150)
    expect(page.locator("#files li")).to_have_count(40)
    expect(editor(page)).to_be_empty()
    assert page.locator("#files .name").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")

    page.get_by_title(SHARDS[0]).focus()
    for _ in range(12):
        page.keyboard.press("ArrowDown")
        row = page.locator("#files :focus").bounding_box()
        assert row["y"] + row["height"] <= page.locator("#browser footer").bounding_box()["y"] + 1

    page.get_by_label(f"Select {SHARDS[2]}").click()
    page.get_by_label(f"Select {SHARDS[5]}").click(modifiers=["Shift"])
    page.get_by_role("button", name="Open 4 selected").click()
    expect(page.locator("#batch .value")).to_have_text(["2", "3", "4", "5"])
    page.get_by_label("Select all").check()
    page.get_by_role("button", name="Open 40 selected").click()
    expect(page.locator("#batch .heading")).to_contain_text("32 of 40 records")

    page.get_by_label("Seed").fill(str(2**63 - 1))
    assert page.get_by_label("Seed").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_box_labels_stay_on_their_image(visit, serve):
    corners = [[0, 0, 30, 10], [150, 2, 200, 40], [100, 30, 130, 40]]
    rows = [
        {"file": name, "boxes": corners, "names": ["a label of some length"] * 3}
        for name in ("a.png", "b.png")
    ]
    page = visit(
        serve({"t.jsonl": samples.jsonl(rows), "a.png": samples.png(200, 40), "b.png": samples.png(400, 300)})
    )
    boxes = {"image": "image", "format": "xyxy", "normalized": False, "with": ["names"]}
    features = {
        "image": {"from": "file", "image": {"dir": "."}},
        "boxes": {"shape": [-1, 4], "boxes": boxes},
        "names": {"dtype": "string", "shape": [-1]},
    }
    run(page, {"files": "t.jsonl", "features": features})
    canvas = page.locator("#batch .canvas").first
    for padded in (True, False):
        page.get_by_label("Padding").set_checked(padded)
        assert [within(label, canvas) for label in canvas.locator(".box span").all()] == [True] * 3


def test_old_errors_leave_when_newer_results_come(visit, serve):
    page = visit(serve({"t.csv": "n\noops\n1\n"}))
    run(page, {"files": "t.csv", "features": {"n": {"dtype": "int64"}}})
    expect(page.locator("#problem")).to_contain_text("oops")
    tab(page, "Findings")
    expect(page.locator("#findings")).to_contain_text("2 records")
    expect(page.locator("#problem")).to_be_hidden()

    tab(page, "Check")
    page.route("**/v1/check*", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Check all records").click()
    expect(page.locator("#check .problem")).to_contain_text("does not answer")
    run(page, {"files": "t.csv"})
    expect(page.locator(".problem")).to_have_count(0)


def test_copied_code_skips_earlier_batches_and_takes_a_large_spec(visit, serve, tmp_path):
    page = visit(serve({"t.csv": "n\nunknown\n1\n2\n3\n"}, token=TOKEN), f"/#token={TOKEN}")
    vocabulary = ["1", "2", "3", *(f"{n:0100}" for n in range(1500))]
    run(page, {"files": "t.csv", "features": {"n": {"vocabulary": vocabulary}}, "batch": {"size": 2}})
    expect(page.locator("#problem")).to_contain_text("unknown")
    page.get_by_label("Next batch").click()
    expect(page.locator("#batch tbody tr")).to_have_count(2)
    assert records(page) == [2, 3]

    python, curl = copied(page, "Python"), copied(page, "curl")
    assert output("python", python + "\nprint(batch.index, batch['n'].tolist())", tmp_path) == "1 [1, 2]\n"
    assert len(curl) > 131_072
    assert json.loads(output("sh", curl, tmp_path).splitlines()[1])["records"]["data"] == [2, 3]
    assert "set TOKEN" in python
    with pytest.raises(subprocess.CalledProcessError) as failure:
        output("sh", curl, tmp_path, token="")
    assert "set TOKEN" in failure.value.stderr
