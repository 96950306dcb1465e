"""Multipart bodies as real clients write them."""

import base64

import pytest

TABLE = b"actual,forecast\n1,2\n3,7\n"
FILE = ('name="file"; filename="a.csv"', TABLE)


def upload(client, *parts):
    """Each part is the rest of its Content-Disposition with any more headers, and its bytes."""
    body = b"".join(
        f"--edge\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode() + content + b"\r\n"
        for head, content in parts
    )
    headers = {"content-type": "multipart/form-data; boundary=edge"}
    return client.post("/evaluate", content=body + b"--edge--\r\n", headers=headers).json()


@pytest.mark.parametrize(
    "parts",
    [
        [FILE, ('name="truth"', b""), ('name="history"', b"string")],
        [FILE, ('name="truth"; filename=""\r\nContent-Type: application/octet-stream', b"")],
        [("name=file; filename*=utf-8''%C3%A9.csv", TABLE)],
        [("name=file; filename=\"=?utf-8?B?w6kuY3N2?=\"; filename*=utf-8''%C3%A9.csv", TABLE)],
        [('name="file"\r\nContent-Type: text/csv; charset=utf-8', TABLE)],
        [('name="file"; filename="blob"\r\nContent-Type: text/csv', TABLE)],
        [('name="file"; filename="é.csv"\r\nContent-Type: application/json', TABLE)],
        [(FILE[0] + "\r\nContent-Transfer-Encoding: base64", base64.b64encode(TABLE))],
    ],
)
def test_the_table_is_found(client, parts):
    assert upload(client, *parts)["metrics"]["mae"] == 2.5


@pytest.mark.parametrize(
    ("parts", "field", "cause"),
    [
        ([('name="truth"', b"truth.csv")], "truth", "put @ before"),
        ([('name="truth"; filename="b.csv"', TABLE)] * 2, "truth", "comes twice"),
        ([('name="metrics"', b"mae")], "metrics", "Options go in the query string"),
    ],
)
def test_a_part_that_is_not_taken_is_told_why(client, parts, field, cause):
    refusal = upload(client, FILE, *parts)
    assert (refusal["code"], refusal["field"]) == ("unknown_field", field)
    assert cause in refusal["detail"]


def test_a_file_of_an_unknown_kind_is_refused_by_its_own_part(client):
    refusal = upload(client, FILE, ('name="history"; filename="past.pdf"', b"%PDF"))
    assert (refusal["code"], refusal["field"]) == ("unsupported_file_type", "history")


@pytest.mark.parametrize("name", ["binary.xlsb", "mac.numbers"])
def test_other_workbooks_are_told_the_way_out(client, name):
    workbook = (f'name="file"; filename="{name}"', b"PK")
    assert "save it as .xlsx" in upload(client, workbook)["detail"]
