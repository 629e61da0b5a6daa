"""Make a folder of facts for ontology.dl: campus.nt with that many triples, and a copy of the schema."""

import argparse
import random
import shutil
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

Triple = tuple[str, str, str]

DEPARTMENTS = 15
FIELDS = ("arts", "law", "medicine", "science")


def term(name: str) -> str:
    if name == "a":
        return "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
    if name.startswith('"'):
        return name
    return f"<http://example.org/{name}>" if "/" in name else f"<http://example.org/university#{name}>"


def person(who: str, kind: str) -> Iterator[Triple]:
    yield who, "a", kind
    yield who, "name", f'"{kind} {who}"'
    yield who, "mailbox", f"{who}/mail"


def faculty(home: str, university: int, dice: random.Random, size: int) -> Iterator[Triple]:
    """Member n teaches course n and seminar n."""
    for number in range(size):
        who = f"{home}/faculty{number}"
        yield from person(who, "Lecturer" if number % 4 == 3 else "Professor")
        yield who, "headOf" if number == 0 else "worksFor", home
        yield who, "worksFor", f"{home}/group{number // 4}"
        yield who, "field", dice.choice(FIELDS)
        yield who, "doctorateFrom", f"u{dice.randint(0, university)}/"
        yield who, "worksWith", f"{home}/faculty{dice.randrange(size)}"
        yield who, "badge", f'"{home}/{number}"'
        yield who, "issuedBy", f"u{university}/"
        yield who, "teaches", f"{home}/course{number}"
        yield who, "teaches", f"{home}/seminar{number}"
        if number > 0:
            yield f"{home}/course{number}", "requires", f"{home}/course{dice.randrange(number)}"
        for paper in range(dice.randint(1, 8)):
            yield f"{who}/paper{paper}", "name", f'"Paper {paper} of {who}"@en'
            yield f"{who}/paper{paper}", "author", who
            yield f"{who}/paper{paper}", "author", f"{home}/faculty{dice.randrange(size)}"
    # The library and the payroll know some people under other names, which only a mailbox or a key gives away.
    yield f"{home}/reader", "mailbox", f"{home}/faculty{dice.randrange(size)}/mail"
    yield f"{home}/payee", "a", "Person"
    yield f"{home}/payee", "badge", f'"{home}/{dice.randrange(size)}"'
    yield f"{home}/payee", "issuedBy", f"u{university}/"


def students(home: str, university: int, dice: random.Random, teachers: int) -> Iterator[Triple]:
    for number in range(teachers * dice.randint(8, 12)):
        who = f"{home}/student{number}"
        is_graduate = number % 4 == 0
        yield from person(who, "Graduate" if is_graduate else "Undergraduate")
        yield who, "memberOf", home
        for course in dice.sample(range(teachers), dice.randint(2, 4)):
            yield who, "takes", f"{home}/{'seminar' if is_graduate else 'course'}{course}"
        if is_graduate:
            yield who, "advisor", f"{home}/faculty{dice.randrange(0, teachers, 2)}"
            yield who, "degreeFrom", f"u{dice.randint(0, university)}/"


def campus() -> Iterator[Triple]:
    """Universities without end. The first departments are small, so that a few triples use all of the schema."""
    dice = random.Random(0)
    for university in count():
        yield f"u{university}/", "a", "University"
        for department in range(DEPARTMENTS):
            home = f"u{university}/d{department}"
            size = 4 + department if university == 0 else dice.randint(20, 40)
            yield home, "a", "Department"
            yield home, "partOf", f"u{university}/"
            for group in range((size + 3) // 4):
                yield f"{home}/group{group}", "a", "Group"
                yield f"{home}/group{group}", "partOf", home
            yield from faculty(home, university, dice, size)
            yield from students(home, university, dice, size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("triples", type=int)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    schema = Path(__file__).with_name("university.ttl")
    if arguments.folder.resolve() != schema.parent.resolve():
        shutil.copy(schema, arguments.folder)
    with (arguments.folder / "campus.nt").open("w") as file:
        file.writelines(f"{term(s)} {term(p)} {term(o)} .\n" for s, p, o in islice(campus(), arguments.triples))


if __name__ == "__main__":
    main()
