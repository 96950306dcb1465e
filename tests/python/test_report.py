from html.parser import HTMLParser

import pandas as pd

import regscore

Y, OLD, NEW = [3, -0.5, 2, 7], [2, 1, 4, 9], [2.5, 0, 2, 8]


def test_a_notebook_gets_the_whole_page_in_one_frame(client):
    asked = {"y_true": Y, "y_pred": NEW, "groups": ['"><b>', "&amp;", "a", "a"]}
    page, tags, parser = regscore.report(**asked), [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)["srcdoc"]))
    parser.feed(page._repr_html_())
    assert tags == [("iframe", page)]
    assert page == client.post("/report", json=asked).text


def test_it_takes_what_compare_takes(client):
    models = {"champion": OLD, "challenger": NEW}
    expected = client.post("/report", json={"y_true": Y, "models": models, "baseline": "champion"}).text
    assert regscore.report(Y, models) == regscore.report(Y, models=models) == expected
    frame = pd.DataFrame({"actual": Y, **models})
    assert regscore.report("actual", list(models), data=frame) == regscore.report(data=frame, models=list(models))
    assert "challenger" in regscore.report(data=frame, models=list(models))
