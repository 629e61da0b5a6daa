"""Keeps the routes of a rail network up to date while its lines change."""

import warplog

PROGRAM = """
    .decl line(from: symbol, to: symbol)
    .decl route(from: symbol, to: symbol)
    route(x, y) :- line(x, y).
    route(x, z) :- route(x, y), line(y, z).
"""


def update(database: warplog.Database) -> None:
    receipt = database.run()
    if receipt.status != "converged":
        raise RuntimeError(receipt.message)


def show(title: str, places: warplog.Rows) -> None:
    print(f"{title}:", *(place for (place,) in places))


database = warplog.Database(PROGRAM)
database.insert("line", [("Basel", "Bern"), ("Bern", "Thun"), ("Thun", "Brig")])
update(database)
reachable = database.prepare("route(start, x)", "start")
show("from Basel", reachable.run("Basel"))

database.remove("line", [("Thun", "Brig")])
database.insert("line", [("Thun", "Bern")])
database.add("on_loop(x) :- route(x, x).")
update(database)
show("from Basel", reachable.run("Basel"))
show("on a loop", database["on_loop"].rows())

try:
    database.add("route(x, 7) :- line(x, _).")
except warplog.ProgramError as error:
    print("refused at line", error.diagnostics[0].line)
