"""Writes a data frame with pandas' defaults, and requires that an equal one comes back."""
import datetime
import sys

import pandas
import sqlalchemy

engine = sqlalchemy.create_engine(sys.argv[1])
frame = pandas.DataFrame({
    "Worker ID": [1, 2, -2**63],
    "pay ($)": [0.1, None, -1.7e308],
    "half": pandas.Series([0.5, 1.25, None], dtype="float32"),
    "start.time": pandas.to_datetime(["2024-02-29 09:30:15", None, "1969-12-31 23:59:59"]),
    "shift": [datetime.time(8, 15), None, datetime.time(23, 59, 59)],
    "active?": [True, False, True],
    "Prénom": ["Zoë 😀", None, "it's \\ 100%"],
    "_note": ["", " ", "NULL"],
    "2024": [1, 2, 3],
    "select": ["a", "b", "c"],
})

frame.to_sql("Pay Run", engine)
back = pandas.read_sql("Pay Run", engine, index_col="index").rename_axis(None).sort_index()
# MySQL has no boolean or single-precision column that pandas reads back as one.
pandas.testing.assert_frame_equal(back.astype({"active?": bool, "half": "float32"}), frame)

frame.to_sql("Pay Run", engine, if_exists="replace", index=False)
frame.to_sql("Pay Run", engine, if_exists="append", index=False, method="multi")
totals = pandas.read_sql("SELECT `select`, COUNT(*) AS n, MAX(`pay ($)`) AS pay FROM `Pay Run` GROUP BY 1 ORDER BY 1", engine)
print(totals.to_csv(index=False), end="")
