from html.parser import HTMLParser

import pandas as pd

import regscore

Y = [3, -0.5, 2, 7]
OLD = [2, 1, 4, 9]
NEW = [2.5, 0, 2, 8]


class StartTags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


def test_a_notebook_gets_the_whole_page_in_one_frame(client):
    asked = {"y_true": Y, "y_pred": NEW, "groups": ['"><b>', "&amp;", "a", "a"]}
    page = regscore.report(**asked)
    ((tag, attributes),) = StartTags(page._repr_html_()).found
    assert tag == "iframe"
    assert attributes["srcdoc"] == page
    assert page == client.post("/report", json=asked).text


def test_it_takes_what_compare_takes(client):
    models = {"champion": OLD, "challenger": NEW}
    request = {"y_true": Y, "models": models, "baseline": "champion"}
    expected = client.post("/report", json=request).text
    assert regscore.report(Y, models) == expected
    assert regscore.report(Y, models=models) == expected

    frame = pd.DataFrame({"actual": Y, **models})
    of_frame = regscore.report(data=frame, models=list(models))
    assert regscore.report("actual", list(models), data=frame) == of_frame
    assert "challenger" in of_frame
