"""What a user does on the page."""

import json
import os
import subprocess
import sys

from playwright.sync_api import expect
from servers import ROOT

TOKEN = "a-token-for-the-explorer"
COUNTING = "n\n" + "".join(f"{n}\n" for n in range(100))


def pick(page, *names):
    for name in names:
        page.locator("#files").get_by_title(name, exact=True).click()


def run(page, spec):
    editor(page).fill(spec if isinstance(spec, str) else json.dumps(spec))
    page.keyboard.press("Control+Enter")
    settle(page)


def settle(page):
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")


def records(page):
    settle(page)
    return [int(n) for n in page.locator("#batch tbody th").all_text_contents()]


def copied(page, title):
    page.get_by_role("tab", name="Code").click()
    button = page.get_by_role("button", name=f"Copy {title}")
    button.click()
    expect(button).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def output(program, script, cwd, token=TOKEN):
    """Runs copied lines, with "sh" or "python"."""
    variables = {
        **os.environ,
        "TOKEN": token,
        "PYTHONPATH": str(ROOT / "clients/python/src"),
        "no_proxy": "*",
    }
    command = {"sh": "sh", "python": sys.executable}[program]
    return subprocess.run(
        command, input=script, cwd=cwd, env=variables, check=True, capture_output=True, text=True
    ).stdout


def editor(page):
    return page.get_by_label("Spec", exact=True)


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def hold(page, path):
    """Keeps the requests for a path waiting. Gives a function that lets them go."""
    held = []
    page.route(lambda url: path in url, lambda route: held.append(route))

    def release():
        for route in held:
            route.continue_()
        page.unroute_all(behavior="wait")

    return release


def within(inner, outer):
    """Whether one element is drawn inside another, to the pixel."""
    a, b = inner.bounding_box(), outer.bounding_box()
    return all(
        a[start] >= b[start] - 1 and a[start] + a[size] <= b[start] + b[size] + 1
        for start, size in (("x", "width"), ("y", "height"))
    )
