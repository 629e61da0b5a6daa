import gzip

import pytest
import rdflib
from rdflib.compare import isomorphic
from support import command

import warplog
from warplog import InputError, OutputError, ProgramError

TRIPLE = ".decl t(s: symbol, p: symbol, o: symbol)"
XSD = "http://www.w3.org/2001/XMLSchema#"
LINE = "<a:s> <a:p> <a:o> .\n"
TURTLE = r'''
@base <http://example.org/dir/> .
@prefix : <names#> .
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
<../s> a :Thing ;  # a comment
  :says "tab\there", """two
"lines" \\""", 'caf\u00e9 \U0001F600', "chat"@fr, "colour"@en-GB, "" ;
  :has 12, -1.5, true, "2020-01-01"^^xsd:date, <caf\u00e9>, :a\.b ;
  :knows [ :knows _:b1 ], _:x ; :lists ( 1 ( ) [] ) .
_:x :knows _:b1 .
'''


def load(folder, files, device="cpu", **options):
    """A database that has read these files, and can write out.nt."""
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    inputs = "".join(f'.input t(IO=rdf, filename="{name}")\n' for name in files)
    program = f'{TRIPLE}\n{inputs}.output t(IO=rdf, filename="out.nt")'
    database = warplog.Database(program, device=device, silenced_warnings=["all"], **options)
    database.load_inputs(folder)
    return database


def written(database, folder):
    database.run()
    database.write_outputs(folder)
    return (folder / "out.nt").read_text()


def test_a_graph_survives_reading_and_writing(tmp_path, device):
    database = load(tmp_path, {"in.ttl": TURTLE}, device)
    text = written(database, tmp_path)
    assert text.split("\n")[:-1] == [f"{s} {p} {o} ." for s, p, o in database["t"]]
    expected = rdflib.Graph().parse(data=TURTLE)
    assert isomorphic(rdflib.Graph().parse(data=text, format="nt"), expected)
    again = written(load(tmp_path, {"again.nt": text}, device), tmp_path)
    assert isomorphic(rdflib.Graph().parse(data=again, format="nt"), expected)


@pytest.mark.parametrize(
    ("term", "symbol"),
    [
        (r"<http://a.example/\u00e9>", "<http://a.example/é>"),
        (r"'\u0041\'\t\u0000\u007f\u000a'", r'''"A'\t\u0000\u007F\n"'''),
        ('"a"@en-GB', '"a"@en-GB'),
        (f'"a"^^<{XSD}string>', '"a"'),
        ("007", f'"007"^^<{XSD}integer>'),
        ("1e3", f'"1e3"^^<{XSD}double>'),
    ],
)
def test_a_term_has_one_spelling(tmp_path, term, symbol):
    database = load(tmp_path, {"in.ttl": f"<a:s> <a:p> {term} ."})
    assert list(database["t"]) == [("<a:s>", "<a:p>", symbol)]
    assert list(load(tmp_path, {"again.nt": written(database, tmp_path)})["t"]) == list(database["t"])


def test_a_relative_iri_starts_from_the_file(tmp_path):
    ((subject, _, _),) = load(tmp_path, {"my data.ttl": "<#s> <a:p> <a:o> ."})["t"]
    assert subject == f"<{(tmp_path / 'my data.ttl').as_uri()}#s>"


def test_blank_nodes_belong_to_their_file(tmp_path):
    text = "_:x <a:p> _:x .\n"
    database = load(tmp_path, {"one.nt": text, "two.nt": text})
    rows = list(database["t"])
    assert [s == o for s, _, o in rows] == [True, True]
    database.load_inputs(tmp_path)
    assert list(database["t"]) == rows


def test_blank_nodes_differ_by_case(tmp_path):
    for labels in ("_:B1 <a:p> _:b1 .", "_:b1 <a:p> _:B1 ."):
        with pytest.raises(InputError, match=r"in\.ttl:1: .*_:B1"):
            load(tmp_path, {"in.ttl": labels})
        ((subject, _, object),) = load(tmp_path, {"in.nt": labels})["t"]
        assert subject != object


@pytest.mark.parametrize("name", ["in.nt", "in.ttl", "in.NT.gz"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.rstrip(),
        lambda text: b"\n" + text + b"\n\n# the end",
        gzip.compress,
    ],
)
def test_files_as_people_save_them(tmp_path, name, save):
    text = b'# title\n<a:s> <a:p> "1" .\n<a:s>\t<a:p>  "2".\n'
    assert [o for _, _, o in load(tmp_path, {name: save(text)})["t"]] == ['"1"', '"2"']


@pytest.mark.parametrize("name", ["in.nt", "in.ttl"])
def test_an_empty_file_has_no_triples(tmp_path, name):
    assert written(load(tmp_path, {name: ""}), tmp_path) == ""


@pytest.mark.parametrize("name", ["in.nt", "in.ttl"])
@pytest.mark.parametrize(
    "line",
    [
        b"<a:s> <a:p> .",
        b"<a:s> <a:p> <a:o>",
        b"<a:s> <a:p> <a:",
        b'<a:s> <a:p> "open',
        b'"s" <a:p> <a:o> .',
        b"<a:s> <a:p> <a b> .",
        b"<a:s> <a:p> x:o .",
        b"<a:s> <a:p> <a:o> <a:graph> .",
        b'<a:s> <a:p> "caf\xe9" .',
        b'<a:s> <a:p> "\\q" .',
        b'<a:s> <a:p> "\\uD800" .',
        b"\0<a:s> <a:p> <a:o> .",
        b"alice\tknows\tbob",
        b"<a:s> <a:p> " + b"[ <a:p> " * 100_000,
        b"<a:s> <a:p> " + b"( " * 100_000,
        b"( " * 100_000,
    ],
    ids=lambda line: repr(line[:30]),
)
def test_a_bad_line_is_placed(tmp_path, name, line):
    with pytest.raises(InputError, match=rf"{name}:3: error: bad (N-Triples|Turtle): \S"):
        load(tmp_path, {name: 2 * LINE.encode() + line})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<?xml version="1.0"?>\n<rdf:RDF/>', "convert it to Turtle"),
        (LINE.encode("utf-16"), "UTF-16"),
        (gzip.compress(LINE.encode())[:-4], "cut short"),
        (LINE + "ex:s <a:p> <a:o> .\n" + LINE, "in.ttl:2: .* the prefix of ex:s is not declared"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, {"in.ttl": content})


@pytest.mark.parametrize("threads", [1, 3])
def test_a_large_file_is_read_in_pieces(tmp_path, threads):
    count = 10_000
    text = "".join(f'_:x <a:p{n}> "{"." * 1000}" .\n' for n in range(count))
    database = load(tmp_path, {"in.nt": text}, threads=threads)
    assert (len(database["t"]), len({s for s, _, _ in database["t"]})) == (count, 1)
    with pytest.raises(InputError, match=f"in.nt:{count + 1}: "):
        load(tmp_path, {"in.nt": text + "<relative> <a:p> <a:o> .\n"}, threads=threads)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("alice", "<a:p>", "<a:o>"), r'column 1 \(s\) of t: expected a term .* found "alice"'),
        (('"s"', "<a:p>", "<a:o>"), "as the subject"),
        (("<a:s>", "_:p", "<a:o>"), "as the predicate"),
        *((("<a:s>", "<a:p>", o), "column 3") for o in ("", "<o>", "<a:o> . #", '"a"b"', '"a\nb"', "x:o", b'"\xff"')),
    ],
)
def test_only_rdf_is_written(tmp_path, row, message):
    (tmp_path / "out.nt").write_text(LINE)
    database = load(tmp_path, {})
    database.insert("t", [row])
    with pytest.raises(OutputError, match=rf"out\.nt: .*{message}"):
        written(database, tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == [LINE]


def test_a_term_is_written_in_its_one_spelling(tmp_path):
    database = load(tmp_path, {})
    database.insert("t", [("_:a", "<a:p>", '"\\u0041\t"')])
    assert written(database, tmp_path) == '_:a <a:p> "A\\t" .\n'


@pytest.mark.parametrize("columns", ["s: symbol, o: symbol", "s: symbol, p: symbol, o: number"])
def test_a_relation_must_hold_triples(columns):
    with pytest.raises(ProgramError, match="three symbol columns"):
        warplog.Database(f".decl t({columns}) .input t(IO=rdf)")


def test_default_names(tmp_path):
    (tmp_path / "p.dl").write_text(f"{TRIPLE} .input t(IO=rdf) .output t(IO=rdf, compress=true)")
    (tmp_path / "t.ttl").write_text(LINE)
    assert "did you mean 't.ttl'" in command(tmp_path, "p.dl").stderr
    (tmp_path / "t.ttl").rename(tmp_path / "t.nt")
    assert command(tmp_path, "p.dl").returncode == 0
    assert gzip.decompress((tmp_path / "t.nt.gz").read_bytes()).decode() == LINE


def test_the_repl_goes_by_the_name(tmp_path):
    (tmp_path / "in.ttl.gz").write_bytes(gzip.compress(b"@prefix : <a:> .\n:s :p :o ."))
    result = command(tmp_path, "-i", entries=".import t in.ttl.gz\n.export t out.nt\ne(1).\n.export e e.nt\n")
    assert (tmp_path / "out.nt").read_text() == LINE
    assert "three symbol columns" in result.stderr
    assert not (tmp_path / "e.nt").exists()


@pytest.mark.parametrize("end", ["", "\n"])
def test_an_integer_directly_before_the_dot_keeps_its_datatype(tmp_path, end):
    (tmp_path / "t.ttl").write_text('@prefix : <x:> . :a :p 42. :b :p "42". :c :p "". :d :p 1.5. :e :p -7.' + end)
    database = warplog.Database(".decl t(s: symbol, p: symbol, o: symbol)", device="cpu")
    database.import_file("t", tmp_path / "t.ttl")
    xsd = "^^<http://www.w3.org/2001/XMLSchema#"
    expected = [f'"42"{xsd}integer>', '"42"', '""', f'"1.5"{xsd}decimal>', f'"-7"{xsd}integer>']
    assert [row[2] for row in database["t"]] == expected
