"""A second file that is named in the query is refused, with advice that works."""

import pytest

ROWS = "id,y_true,y_pred\na,1,2\nb,4,7\n"
PREDICTIONS = "id,y_pred\na,2\nb,7\n"


@pytest.mark.parametrize(
    ("name", "main", "second"),
    [
        ("truth", PREDICTIONS, "id,y_true\nb,4\na,1\n"),
        ("history", ROWS, "y_true\n3\n5\n9\n"),
        ("reference", ROWS, ROWS),
    ],
)
def test_the_advice_is_to_send_a_form(client, name, main, second):
    headers = {"Content-Type": "text/csv"}
    refusal = client.post(f"/evaluate?{name}=t.csv", content=main, headers=headers).json()
    assert (refusal["code"], refusal["field"]) == ("unknown_field", name)
    assert f"-F file=@data.csv -F {name}=@{name}.csv" in refusal["detail"]

    files = {"file": ("data.csv", main), name: (f"{name}.csv", second)}
    assert client.post("/evaluate?metrics=mae", files=files).json()["metrics"] == {"mae": 2}


def test_no_form_is_advised_where_the_route_takes_no_such_file(client):
    headers = {"Content-Type": "text/csv"}
    refusal = client.post("/summarize?history=t.csv", content=ROWS, headers=headers).json()
    assert refusal["detail"].startswith("history does not apply here.")
