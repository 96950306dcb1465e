"""Writes three models' held-out predictions into the current folder.

diabetes.csv has them side by side. models/ has a file for each, and their truth.

Needs scikit-learn and pandas. The data is from Efron, Hastie, Johnstone and Tibshirani (2004).
"""

from pathlib import Path

import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

features, target = load_diabetes(return_X_y=True, as_frame=True)
train, test, y_train, y_test = train_test_split(features, target, test_size=0.3, random_state=0)
models = {
    "tree": DecisionTreeRegressor(max_depth=3, random_state=0),
    "neighbours": KNeighborsRegressor(5),
    "linear": LinearRegression(),
}

# The features are centred, so zero is the mean age.
age = (test["age"] > 0).map({True: "older", False: "younger"})
table = pd.DataFrame({"age": age, "actual": y_test})
for name, model in models.items():
    table[name] = model.fit(train, y_train).predict(test)
table = table.round(3).rename_axis("patient")
table.to_csv("diabetes.csv")

Path("models").mkdir(exist_ok=True)
table["actual"].sort_index().to_csv("models/truth.csv")
for name in models:
    table[name].rename("predicted").to_csv(f"models/{name}.csv")
