import numpy
import pandas
import polars
import pyarrow
import pytest

import warplog

TOP = [(4, 9), (3, 7), (5, 7)]


@pytest.fixture
def sales(device):
    database = warplog.Database(".decl sale(shop: number, item: symbol, total: number)", device=device)
    database.insert("sale", [(1, "fig", 2), (5, "pear", 7), (3, "date", 7), (4, "plum", 9), (3, "apple", 1)])
    database.run()
    return database


def test_rows_keep_their_order_in_every_form(sales):
    rows = sales.prepare("sale(shop, _, total)", order_by=["-total"], limit=3).run()
    assert (list(rows), rows[0], len(rows), rows.total) == (TOP, TOP[0], 3, 5)
    assert numpy.asarray(rows).tolist() == numpy.from_dlpack(rows).tolist() == [list(row) for row in TOP]
    assert numpy.from_dlpack(rows.tensor("shop")).tolist() == [4, 3, 5]
    assert pyarrow.table(rows)["shop"].to_pylist() == [4, 3, 5]
    assert polars.DataFrame(rows).rows() == TOP
    assert list(pandas.DataFrame(rows).itertuples(index=False, name=None)) == TOP
    assert repr(rows).endswith("3 of 5 rows>\n  (4, 9)\n  (3, 7)\n  (5, 7)")
    assert "<tbody><tr><td>4</td>" in rows._repr_html_()


def test_an_order_serves_each_run(sales):
    items = sales.prepare("sale(shop, item, _)", "shop", order_by="-item", timeout=60)
    assert list(items.run(3)) == [("date",), ("apple",)]
    sales.insert("sale", [(3, "cherry", 4)])
    sales.run()
    assert list(items.run(shop=3)) == [("date",), ("cherry",), ("apple",)]


def test_the_options_of_prepare_are_parameters_elsewhere(sales):
    assert list(sales.query("sale(_, item, t), t < limit", limit=2)) == [("apple", 1)]
    query = sales.prepare("sale(order_by, item, t), t < limit", "limit", "order_by", order_by=["-t"], limit=1)
    assert list(query.run(limit=8, order_by=3)) == [("date", 7)]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"order_by": ["-totl"]}, warplog.UnknownNameError),
        ({"order_by": ["shop"]}, warplog.UnknownNameError),
        ({"order_by": [1]}, TypeError),
        ({"limit": -1}, ValueError),
        ({"limit": 1.5}, TypeError),
        ({"timeout": -1}, ValueError),
    ],
)
def test_prepare_refuses_bad_options(sales, options, error):
    with pytest.raises(error):
        sales.prepare("sale(shop, item, total)", "shop", **options)


def test_a_query_runs_out_of_time(sales):
    query = sales.prepare("x = range(0, n), (x bxor n) * 2 = -1", "n", timeout=0.05)
    with pytest.raises(warplog.QueryError, match="out of time"):
        query.run(10**15)
    assert len(sales.query("sale(3, item, _)")) == 2
