"""Writes visits.csv.gz into the current folder: predictions of yearly visits to a doctor.

The data is from the RAND Health Insurance Experiment. It is in the public domain, and comes with
statsmodels.
"""

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

data = sm.datasets.randhie.load_pandas().data
visits = data["mdvis"]
inputs = data.drop(columns="mdvis")
predicted = cross_val_predict(LinearRegression(), inputs, visits, cv=KFold(5))

has_health = [data["hlthg"] == 1, data["hlthf"] == 1, data["hlthp"] == 1]
# A person has a row for each year, and those rows follow each other with the same inputs.
starts_a_person = inputs.ne(inputs.shift()).any(axis=1)
table = data.assign(
    visits=visits,
    predicted=predicted.round(3),
    coinsurance=np.expm1(data["lncoins"]).round(),
    diseases=data["disea"].round(1),
    limited=np.where(data["physlm"] > 0.5, "yes", "no"),
    health=np.select(has_health, ["good", "fair", "poor"], default="excellent"),
    person=starts_a_person.cumsum(),
)
without_a_date = {"method": "gzip", "mtime": 0}
table.drop(columns=data.columns).to_csv("visits.csv.gz", index=False, compression=without_a_date)
