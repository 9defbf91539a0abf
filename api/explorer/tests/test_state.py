"""The page loses nothing that was typed or chosen."""

import json
import re

from driving import COUNTING, TOKEN, editor, hold, pick, records, run, settle, tab
from playwright.sync_api import expect

TWO = {"a.csv": COUNTING, "b.csv": "m\n7\n"}
EDITED = '{"files": "a.csv", "batch": {"size": 3}}'


def test_each_file_and_dataset_keeps_its_draft(visit, serve):
    url = serve(TWO)
    page = visit(url)
    page.request.post(f"{url}/v1/datasets", data='{"files": "b.csv"}')
    page.reload()
    run(page, '{"files": "b.csv", "unfinished')
    pick(page, "a.csv")
    assert records(page) == list(range(32))
    run(page, EDITED)
    page.locator("#datasets button").click()
    assert records(page) == [0]
    editor(page).fill("{ a dataset's draft")

    pick(page, "a.csv")
    expect(editor(page)).to_have_value(EDITED)
    assert records(page) == [0, 1, 2]
    page.locator("#datasets button").click()
    expect(editor(page)).to_have_value("{ a dataset's draft")
    page.get_by_title("Draft of b.csv").click()
    expect(editor(page)).to_have_value('{"files": "b.csv", "unfinished')


def test_discarded_edits_come_back_with_back(visit, serve):
    page = visit(serve(TWO))
    pick(page, "a.csv")
    settle(page)
    expect(page.get_by_role("button", name="Discard edits")).to_be_hidden()
    run(page, EDITED)
    page.get_by_role("button", name="Discard edits").click()
    expect(page.locator("#batch tbody tr")).to_have_count(32)
    expect(page.locator("#drafts li")).to_have_count(0)
    page.go_back()
    expect(editor(page)).to_have_value(EDITED)


def test_a_long_spec_outlives_a_reload_and_the_tab(visit, serve):
    url = serve(TWO)
    page = visit(url)
    words = [f"{n * 2654435761 % 2**32:x}" * 4 for n in range(2000)]
    long = json.dumps({"files": "a.csv", "features": {"n": {"vocabulary": words}}})
    assert len(long) > 50_000
    editor(page).fill(long)
    page.reload()
    expect(editor(page)).to_have_value(long)
    settle(page)
    page.close()
    expect(editor(visit(url))).to_have_value(long)


def test_typing_wins_over_a_file_that_is_opening(visit, serve):
    page = visit(serve(TWO))
    release = hold(page, "/v1/inspect")
    with page.expect_request("**/v1/inspect*"):
        pick(page, "a.csv")
    editor(page).press("Control+End")
    editor(page).press("ArrowLeft")
    page.keyboard.type(', "bat')
    release()
    page.keyboard.type('ch": {"size": 3}', delay=20)
    expect(page.locator("#batch tbody tr")).to_have_count(3)
    expect(editor(page)).to_have_value(EDITED)


def test_the_address_brings_back_the_batch_and_holds_no_token(visit, serve):
    url = serve(TWO, token=TOKEN)
    page = visit(url, f"/#token={TOKEN}")
    pick(page, "a.csv")
    settle(page)
    page.get_by_label("Shuffle").check()
    for label, value in {"Seed": "5", "Epoch": "1", "Batch number": "2"}.items():
        page.get_by_label(label).fill(value)
        page.keyboard.press("Enter")
    shown = records(page)
    link = page.url
    assert TOKEN not in link

    def expect_the_batch():
        expect(page.locator("#batch h2")).to_have_text("Batch 2")
        expect(page.get_by_label("Seed")).to_have_value("5")
        assert records(page) == shown

    page.reload()
    expect_the_batch()
    page.goto(f"{url}/healthz")
    page.go_back()
    expect_the_batch()
    pick(page, "b.csv")
    assert records(page) == [0]
    pick(page, "a.csv")
    expect_the_batch()

    page.evaluate("localStorage.clear()")
    page = visit(url, link.removeprefix(url))
    page.get_by_label("Token", exact=True).fill(TOKEN)
    page.keyboard.press("Enter")
    expect_the_batch()


def test_a_link_that_is_cut_short_says_so(visit, serve):
    page = visit(serve(TWO), "/#spec=eJyrVkrL")
    expect(page.locator("#problem")).to_contain_text("cut short")


def test_opening_ticked_files_unticks_them(visit, serve):
    page = visit(serve({"train/a.csv": "n\n1\n", "val/b.csv": "n\n2\n"}))
    for folder, name, value in (("train", "a.csv", "1"), ("val", "b.csv", "2")):
        page.get_by_role("button", name="Top").click()
        pick(page, folder)
        page.get_by_label(f"Select {name}").check()
        page.get_by_role("button", name="Open 1 selected").click()
        expect(page.locator("#batch .value")).to_have_text([value])


def test_a_check_outlives_a_space_and_says_why_it_ends(visit, serve):
    page = visit(serve({"a.csv": COUNTING + "oops\n"}))
    spec = {"files": "a.csv", "features": {"n": {"dtype": "int64"}}}
    run(page, spec)
    tab(page, "Check")
    release = hold(page, "/v1/check")
    page.get_by_role("button", name="Check all records").click()
    with page.expect_response(re.compile("/v1/preview")):
        editor(page).press("Space")
    release()
    expect(page.locator(".verdict")).to_have_text("1 of 101 records is bad.")
    run(page, json.dumps(spec, indent=1))
    expect(page.locator("#bad-records")).to_contain_text("oops")
    run(page, {"files": "a.csv"})
    expect(page.locator(".verdict")).to_contain_text("The spec has changed")
    expect(page.locator("#bad-records")).to_be_empty()
