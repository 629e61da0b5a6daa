"""The OWL 2 RL rules of examples/ontology/, against the owlrl package."""

import subprocess
import sys
from pathlib import Path

import owlrl
import pytest
import rdflib
from rdflib import OWL, RDF, RDFS
from rdflib.util import from_n3
from support import command

import warplog

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/ontology"
ERRORS = "http://www.daml.org/2002/03/agents/agent-ont#"
EXTRA_DATATYPES = {RDF.HTML, RDF.langString, rdflib.XSD.date, rdflib.XSD.time}
SCHEMA_ORDERS = {RDFS.subClassOf, RDFS.subPropertyOf, OWL.equivalentClass, OWL.equivalentProperty}
PREFIXES = """
@prefix : <http://example.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


def is_comparable(triple):
    """Whether it is outside the three known differences.

    The example has no rules about literals' values. owlrl knows four datatypes that OWL 2 RL does not have, and
    passes over some schema rules where they would relate a term to itself.
    """
    subject, predicate, object = triple
    is_reflexive = subject == object and predicate in SCHEMA_ORDERS
    return not (isinstance(subject, rdflib.Literal) or subject in EXTRA_DATATYPES or is_reflexive)


def as_triples(rows):
    return {tuple(map(from_n3, row)) for row in rows}


def owlrl_closure(triples):
    """What owlrl derives, and whether it finds a contradiction."""
    graph = rdflib.Graph()
    for triple in triples:
        graph.add(triple)
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    return set(filter(is_comparable, graph)), (None, rdflib.URIRef(ERRORS + "error"), None) in graph


def reason(folder, device):
    database = warplog.Database.from_file(EXAMPLE / "ontology.dl", device=device)
    database.load_inputs(folder)
    assert database.run().status == "converged"
    return database


def reason_about(turtle, folder, device):
    (folder / "university.ttl").write_text(PREFIXES + turtle)
    (folder / "campus.nt").write_text("")
    return reason(folder, device)


def assert_agrees_with_owlrl(database):
    expected, is_inconsistent = owlrl_closure(as_triples(database["given"]))
    assert not is_inconsistent
    assert list(database["violation"]) == []
    assert set(filter(is_comparable, as_triples(database["t"]))) == expected


def test_a_generated_campus(tmp_path, device):
    subprocess.run([sys.executable, EXAMPLE / "generate.py", "300", tmp_path], check=True)
    database = reason(tmp_path, device)
    assert_agrees_with_owlrl(database)
    assert len(database["alias"]) >= 4

    result = command(tmp_path, "--device", device, EXAMPLE / "ontology.dl")
    assert (result.returncode, result.stderr) == (0, "")
    assert len(rdflib.Graph().parse(tmp_path / "inferred.nt")) == len(database["inferred"]) > 1000


def test_the_rules_that_a_campus_does_not_need(tmp_path, device):
    turtle = """
    :p owl:sameAs :q ; rdfs:subPropertyOf :r . :r rdfs:subPropertyOf :s . :s rdfs:subPropertyOf :r . :a :p :b .
    :A rdfs:subClassOf :B . :B rdfs:subClassOf :C . :C rdfs:subClassOf :B .
    :f a owl:FunctionalProperty . :a :f :f1 , :f2 .
    :One owl:onProperty :m ; owl:maxCardinality 1 . :a a :One ; :m :m1 , :m2 .
    :OneA owl:onProperty :n ; owl:maxQualifiedCardinality 1 ; owl:onClass :A .
    :a a :OneA ; :n :n1 , :n2 , :n3 . :n1 a :A . :n2 a :A .
    :OneAny owl:onProperty :o ; owl:maxQualifiedCardinality 1 ; owl:onClass owl:Thing . :a a :OneAny ; :o :o1 , :o2 .
    :H1 owl:onProperty :p ; owl:hasValue :v . :H2 owl:onProperty :r ; owl:hasValue :v . :h a :H1 .
    :S1 owl:onProperty :p ; owl:someValuesFrom :A . :S2 owl:onProperty :p ; owl:someValuesFrom :B .
    :S3 owl:onProperty :r ; owl:someValuesFrom :A .
    :V1 owl:onProperty :p ; owl:allValuesFrom :A . :V2 owl:onProperty :p ; owl:allValuesFrom :B .
    :V3 owl:onProperty :r ; owl:allValuesFrom :A .
    :long owl:propertyChainAxiom ( :x :y :x ) . :c1 :x :c2 . :c2 :y :c3 . :c3 :x :c4 .
    :All owl:intersectionOf ( :D :E :F ) . :d a :D , :E , :F . :e a :D , :F .
    """
    assert_agrees_with_owlrl(reason_about(turtle, tmp_path, device))


CONTRADICTIONS = {
    "eq-diff1": ":a owl:sameAs :b ; owl:differentFrom :b .",
    "eq-diff2": "[] a owl:AllDifferent ; owl:members ( :a :b :c ) . :a owl:sameAs :b .",
    "eq-diff3": "[] a owl:AllDifferent ; owl:distinctMembers ( :a :b :c ) . :a owl:sameAs :b .",
    "prp-irp": ":p a owl:IrreflexiveProperty . :a :p :a .",
    "prp-asyp": ":p a owl:AsymmetricProperty . :a :p :b . :b :p :a .",
    "prp-pdw": ":p owl:propertyDisjointWith :q . :a :p :b ; :q :b .",
    "prp-adp": "[] a owl:AllDisjointProperties ; owl:members ( :p :q :r ) . :a :p :b ; :q :b .",
    "prp-npa1": "[] owl:sourceIndividual :a ; owl:assertionProperty :p ; owl:targetIndividual :b . :a :p :b .",
    "prp-npa2": '[] owl:sourceIndividual :a ; owl:assertionProperty :p ; owl:targetValue "v" . :a :p "v" .',
    "cls-nothing2": ":a a owl:Nothing .",
    "cls-com": ":A owl:complementOf :B . :a a :A , :B .",
    "cls-maxc1": ":R owl:onProperty :p ; owl:maxCardinality 0 . :a a :R ; :p :b .",
    "cls-maxqc1": ":R owl:onProperty :p ; owl:maxQualifiedCardinality 0 ; owl:onClass :B . :a a :R ; :p [ a :B ] .",
    "cls-maxqc2": ":R owl:onProperty :p ; owl:maxQualifiedCardinality 0 ; owl:onClass owl:Thing . :a a :R ; :p :b .",
    "cax-dw": ":A owl:disjointWith :B . :a a :A , :B .",
    "cax-adc": "[] a owl:AllDisjointClasses ; owl:members ( :A :B ) . :a a :A , :B .",
}


@pytest.mark.parametrize("rule", CONTRADICTIONS)
def test_a_contradiction_is_named(tmp_path, rule):
    database = reason_about(CONTRADICTIONS[rule], tmp_path, "cpu")
    assert {name for name, _ in database["violation"]} == {rule}
    assert (rule, "<http://example.org/a>") in database["violation"]
    assert owlrl_closure(as_triples(database["given"]))[1]
