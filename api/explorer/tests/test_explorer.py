import json
import re

import pytest
from driving import COUNTING, TOKEN, copied, editor, output, pick, records, run
from playwright.sync_api import expect


def test_from_a_file_to_boxes(visit, demo, tmp_path):
    page = visit(demo)
    pick(page, "tfrecords", "train.record")
    expect(page.locator("#batch figure")).to_have_count(32)
    expect(page.locator("#batch .box").first).to_be_visible()

    # The box lies where the stream's own numbers put it.
    spec = editor(page).input_value()
    stream = page.request.post(f"{demo}/v1/batches?records=0", data=spec).text()
    features = json.loads(stream.splitlines()[1])["features"]
    picture, box = (page.locator(f"#batch {part}").first.bounding_box() for part in ("img", ".box"))
    left, top = (box["x"] - picture["x"]) / picture["width"], (box["y"] - picture["y"]) / picture["height"]
    drawn = [left, top, left + box["width"] / picture["width"], top + box["height"] / picture["height"]]
    assert drawn == pytest.approx(features["image/object/bbox"]["data"][0][0], abs=0.01)
    expect(page.locator("#batch .box").first).to_have_text(features["image/object/class/text"]["data"][0][0])
    assert page.locator("#batch img").first.evaluate("img => img.decode().then(() => img.naturalWidth)") > 100

    page.get_by_label("Overlays").uncheck()
    expect(page.locator("#batch .box").first).to_be_hidden()
    page.get_by_role("tab", name="Findings").click()
    expect(page.locator("#findings")).to_contain_text("200 records")
    output("sh", copied(page, "Contact sheet"), cwd=tmp_path)
    assert (tmp_path / "preview.png").read_bytes().startswith(b"\x89PNG")


def test_large_images_come_as_thumbnails(visit, demo):
    page = visit(demo)
    image = {"dir": "ships/train", "transforms": [{"resize": {"height": 1500, "width": 1500}}]}
    feature = {"from": "ImageId", "dtype": "float32", "image": image}
    with page.expect_response(lambda answer: answer.url.endswith("/v1/preview?")) as answer:
        run(page, {"files": "ships/labels.csv", "features": {"image": feature}, "batch": {"size": 2}})
    expect(page.locator(".tensors")).to_contain_text("float32 [2, 1500, 1500, 3]")
    assert len(answer.value.body()) < 1_000_000


def test_registered_dataset_on_a_narrow_window(visit, demo):
    page = visit(demo)
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("#datasets").get_by_text("input.data").click()
    expect(page.locator("#batch thead")).to_contain_text("float32 [1024, 3]")
    expect(page.locator("#batch h2")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_names_and_values_stay_text(visit, serve, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    name = f'{markup} it\'s "$(touch ran)" `touch ran` \\ [é].csv'
    page = visit(serve({f"<b>[1]/{name}": f"<i>id,big\n{markup},-9223372036854775807\nx,9007199254740993\n"}))
    pick(page, "<b>[1]")
    expect(page.locator("#files .name")).to_have_text([name])
    page.get_by_role("button", name="Open this folder").click()
    expect(page.locator("#batch .value")).to_have_count(4)
    pick(page, name)
    # The folder has shown the same values, so only the editor tells that the file has opened.
    expect(editor(page)).to_have_value(re.compile(r'touch ran[\s\S]*"features"'))
    expect(page.locator("#batch .value")).to_have_text(
        [markup, "-9223372036854775807", "x", "9007199254740993"]
    )
    expect(page.locator("#batch thead")).to_contain_text("<i>id")

    spec = json.loads(editor(page).input_value())
    spec["features"]["big"].update(shape=[-1], pad_to=2, pad=2**63 - 1, truncate=True)
    run(page, spec)
    expected = [[-(2**63) + 1, 2**63 - 1], [2**53 + 1, 2**63 - 1]]
    stream = output("sh", copied(page, "curl"), cwd=tmp_path)
    assert json.loads(stream.splitlines()[1])["features"]["big"]["data"] == expected
    script = copied(page, "Python") + "\nprint(batch['big'].tolist())"
    assert json.loads(output("python", script, cwd=tmp_path)) == expected
    assert not list(tmp_path.iterdir())

    run(page, {"files": spec["files"], "features": {"<i>id": {"dtype": "int64"}}})
    expect(page.locator("#problem")).to_contain_text(markup)
    expect(page.locator("b, i, img[onerror]")).to_have_count(0)


def test_token_in_the_address_is_used_and_taken_out(visit, serve):
    url = serve({"t.csv": COUNTING}, token="abc123")
    page = visit(url, "/#token=abc123")
    expect(page.locator("#files .name")).to_have_text(["t.csv"])
    assert page.url == f"{url}/"


def test_token_is_asked_for_and_never_shown(visit, serve, tmp_path):
    page = visit(serve({"t.csv": COUNTING}, token=TOKEN))
    field = page.get_by_label("Token", exact=True)
    expect(field).to_be_focused()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Try again").click()
    field.fill("wrong")
    field.press("Enter")
    expect(page.get_by_text("That is not this server's token.")).to_be_visible()
    field.fill(TOKEN)
    field.press("Enter")
    expect(page.locator("#files .name")).to_have_text(["t.csv"])

    page.reload()
    pick(page, "t.csv")
    assert records(page) == list(range(32))
    page.get_by_label("Shuffle").check()
    for label, value in {"Seed": "9007199254740993", "Epoch": "02", "Batch number": "1"}.items():
        page.get_by_label(label).fill(value)
        page.keyboard.press("Enter")
    shown = records(page)
    assert shown != sorted(shown)
    curl, python = copied(page, "curl"), copied(page, "Python")
    assert json.loads(output("sh", curl, cwd=tmp_path).splitlines()[1])["records"]["data"] == shown
    assert json.loads(output("python", python + "\nprint(batch.records.tolist())", cwd=tmp_path)) == shown
    assert "seed=9007199254740993" in curl
    assert TOKEN not in page.content() + page.url


def test_keyboard_alone(visit, serve):
    page = visit(serve({"a.csv": "n\n1\n", "in/b.csv": "n\n1\n", "in/c.csv": COUNTING}))

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    def tab_to(target):
        for _ in range(20):
            press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError("Tab does not get there")

    tab_to(page.get_by_title("a.csv"))
    press("ArrowDown", "Enter")
    expect(page.get_by_title("b.csv")).to_be_focused()
    press("End", "Enter")
    assert records(page)[0] == 0
    press(*["ArrowRight"] * 5)
    assert records(page) == [96, 97, 98, 99]
    press("ArrowLeft")

    assert records(page)[0] == 64
    tab_to(page.get_by_label("Show record 64"))
    press("ArrowDown", "Enter")
    expect(page.locator("#record .value")).to_have_text("65")
    press("Escape")
    expect(page.get_by_label("Show record 65")).to_be_focused()

    tab_to(page.get_by_role("tab", name="Batch"))
    press("ArrowRight", "ArrowRight")
    tab_to(page.get_by_role("button", name="Check all records"))
    press("Space")
    expect(page.locator(".verdict")).to_have_text("No record is bad.")


def test_errors_and_check(visit, serve):
    page = visit(serve({"t.csv": COUNTING.replace("\n70\n", "\noops\n")}))
    editor(page).fill('{"files": "t.csv",\n  oops}')
    page.get_by_role("button", name="Go there").click()
    assert editor(page).evaluate("area => area.value.slice(area.selectionStart)") == "oops}"

    run(page, {"files": "t.csv", "features": {"n": {"dtpye": "int64"}}})
    expect(page.locator("#problem .hint")).to_contain_text("dtype")
    run(page, {"files": "t.csv", "features": {"n": {"dtype": "int64"}}})
    expect(page.locator("#problem")).to_be_empty()
    page.get_by_role("tab", name="Check").click()
    page.get_by_role("button", name="Check all records").click()
    expect(page.locator(".verdict")).to_have_text("1 of 100 records is bad.")
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "100")
    expect(page.locator("#bad-records")).to_contain_text("line 72")


def test_several_files_and_long_folders(visit, serve):
    page = visit(serve({f"{n:04}.csv": f"n\n{n}\n" for n in range(1002)}))
    page.get_by_label("Select 0003.csv").check()
    page.locator("#files-note button").click()
    page.get_by_label("Select 1001.csv").check()
    page.locator("#open-files").click()
    expect(page.locator("#batch .value")).to_have_text(["3", "1001"])


def test_indexing_shows_its_progress_and_is_waited_for(visit, serve):
    page = visit(serve({"t.csv": COUNTING}))
    problem = {"status": 503, "code": "indexing", "progress": {"done": 2e6, "total": 8e6, "unit": "bytes"}}
    answer = {"status": 503, "content_type": "application/problem+json", "body": json.dumps(problem)}
    page.route(
        lambda url: "/v1/inspect" in url or "/v1/preview" in url, lambda route: route.fulfill(**answer)
    )
    pick(page, "t.csv")
    expect(page.locator("#indexing")).to_contain_text("2.0 MB of 8.0 MB")
    page.unroute_all(behavior="wait")
    assert records(page) == list(range(32))
    expect(page.locator("#indexing")).to_be_hidden()
