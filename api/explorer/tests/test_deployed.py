"""The page behind a proxy, and on an object store."""

import json
import os
import shutil
import subprocess
import uuid

import pytest
from driving import COUNTING, TOKEN, copied, output, pick, records, tab
from playwright.sync_api import expect
from servers import proxying, serving


def program(name):
    return shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin") or pytest.skip(
        f"this test needs {name}"
    )


def test_behind_nginx_with_tls_and_a_prefix(visit, serve, tmp_path, monkeypatch):
    nginx = program("nginx")
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-out", certificate, "-keyout", key], check=True)
    upstream = serve({"t.csv": COUNTING}, token=TOKEN)
    directives = f"""ssl_certificate {certificate}; ssl_certificate_key {key};
        location /team/batches/ {{ proxy_pass {upstream}/; }}"""
    with proxying(nginx, tmp_path, "ssl", directives) as address:
        page = visit(f"https://{address}/team/batches", f"/#token={TOKEN}")
        pick(page, "t.csv")
        assert records(page)[0] == 0
        page.get_by_label("Next batch").click()
        assert records(page)[0] == 32
        page.reload()
        expect(page.locator("#batch h2")).to_have_text("Batch 1")
        tab(page, "Check")
        page.get_by_role("button", name="Check all records").click()
        expect(page.locator(".verdict")).to_have_text("No record is bad.")

        monkeypatch.setenv("CURL_CA_BUNDLE", str(certificate))
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert json.loads(output("sh", copied(page, "curl"), tmp_path).splitlines()[1])["index"] == 1
        assert output("python", copied(page, "Python") + "\nprint(batch.index)", tmp_path) == "1\n"


def test_a_slow_stores_folder_opens_with_an_indexing_bar(visit, tmp_path):
    nginx = program("nginx")
    store = os.environ.get("BATCHWELL_TEST_S3_ENDPOINT") or pytest.skip("run under .ci/with-seaweedfs")
    bucket = f"explorer-{uuid.uuid4().hex}"
    keys = "{AWS_ACCESS_KEY_ID}:{AWS_SECRET_ACCESS_KEY}".format_map(os.environ)
    put = ["curl", "-fsS", "--noproxy", "*", "-X", "PUT", "--aws-sigv4", "aws:amz:us-east-1:s3", "-u", keys]
    put += [
        "-H",
        "x-amz-content-sha256: UNSIGNED-PAYLOAD",
        "-H",
        "Content-Type: text/csv",
        "--data-binary",
        "@-",
    ]
    table = "n,text\n" + "".join(f"{n},{'word ' * 100}\n" for n in range(2000))
    for path, content in {"": "", "/train/a.csv": table, "/train/b.csv": table}.items():
        subprocess.run([*put, f"{store}/{bucket}{path}"], input=content, text=True, check=True)

    slowly = f"limit_rate 400k; location / {{ proxy_pass {store}; proxy_set_header Host $http_host; }}"
    with (
        proxying(nginx, tmp_path / "nginx", "", slowly) as address,
        serving(tmp_path, "--data", f"lake=s3://{bucket}", "--s3-endpoint", f"http://{address}") as url,
    ):
        page = visit(url)
        pick(page, "lake", "train")
        expect(page.locator("#files .name")).to_have_text(["a.csv", "b.csv"])
        page.get_by_role("button", name="Open this folder").click()
        expect(page.get_by_role("progressbar", name="Indexing the files")).to_be_visible()
        expect(page.locator("#batch .heading")).to_contain_text("32 of 4,000 records")
        expect(page.locator("#indexing")).to_be_hidden()
