"""A test in several versions, and sheets in other languages: the right figures, or a reason."""

import random

import pytest

from practicum.quiz import analyze_answers, read_quiz
from practicum.support.errors import PracticumError

KEYS = {"A": "ABCDABCDABCD", "B": "ADBCDACBBDAC"}
QUESTIONS = [f"Q{number}" for number in range(1, 13)]


def answers(key, chance, rng):
    return [right if rng.random() < chance else rng.choice("ABCD") for right in key]


def two_versions():
    rng = random.Random(1)
    return [[f"s{n}", v, *answers(KEYS[v], 0.2 + n / 75, rng)] for n in range(60) for v in KEYS]


def percents(analysis):
    return [round(100 * item.p_correct.value) for item in analysis.items]


def wrong_keys(analysis):
    return [(i.number, f) for i in analysis.items for f in i.findings if f.rule == "wrong-key"]


def test_each_of_two_pooled_versions_is_searched_for_a_wrong_key(saved):
    keys = [["KEY", "A", *KEYS["A"]], ["KEY", "B", *"ADBCAACBBDAC"]]
    sheet = saved([["Name", "Version", *QUESTIONS], *keys, *two_versions()])
    [(number, flaw)] = wrong_keys(analyze_answers(sheet))
    assert (number, flaw.message[:39]) == (5, "In version B: The key may be D, not A. ")
    assert "--correct B:5=D" in flaw.fix
    assert wrong_keys(analyze_answers(sheet, correct={("B", 5): "D"})) == []
    for given in ({"key": KEYS["A"]}, {"key": KEYS["B"], "version": "B"}, {"version": "b"}):
        found = analyze_answers(sheet, correct={("B", 5): "D"}, **given)
        assert (wrong_keys(found), percents(found)[4] > 60) == ([], True)
    with pytest.raises(PracticumError, match="belong to another version"):
        analyze_answers(sheet, key=KEYS["A"], version="B")
    # Both keys have A for question 1, but that need not be the same option.
    with pytest.raises(PracticumError, match="as in --correct A:1=C"):
        analyze_answers(sheet, correct={1: "B"})


@pytest.mark.parametrize("heading", ["Gruppe", "Paper colour", "Period", "試験の種類"])
def test_versions_are_noticed_under_any_heading(saved, heading):
    with pytest.raises(PracticumError, match=f"'{heading}'.*different versions"):
        analyze_answers(saved([["Name", heading, *QUESTIONS], *two_versions()]), key=KEYS["A"])


def test_a_weaker_class_is_not_taken_for_another_version(saved):
    rng = random.Random(2)
    for size in (4, 8, 40):
        rows = [[f"set {p}", *answers(KEYS["A"], p, rng)] for p in (0.9, 0.1) * size]
        found = analyze_answers(saved([["Class", *QUESTIONS], *rows]), key=KEYS["A"])
        assert found.students == 2 * size


@pytest.mark.parametrize(
    ("who", "question", "average"),
    [
        ("Nachname;Vorname;E-Mail-Adresse;Bewertung/3,00", "F", "Gesamtdurchschnitt"),
        ("Nom;Prénom;Adresse de courriel;Note/3,00", "Q.", "Moyenne globale"),
        ("Фамилия;Имя;Адрес электронной почты;Оценка/3,00", "В.", "Общее среднее"),
    ],
)
def test_moodles_grades_in_any_language(saved, who, question, average):
    sheet = f"""{who};{question} 1 /1,00;{question} 2 /2,00
        Ash;Ada;a@example.org;1,00;1,00;-
        Ash;Ada;a@example.org;3,00;1,00;2,00
        Bay;Bo;b@example.org;1,50;0,50;1,00
        {average};;;1,83;0,83;1,50"""
    found = analyze_answers(saved(sheet), attempt="first", with_scores=True)
    assert (percents(found), found.out_of) == ([75, 25], 3)
    assert [*found.scores[1].details.values()] == ["Bay", "Bo", "b@example.org"]
    assert "order of the rows" in found.cautions[0]


@pytest.mark.parametrize(
    "titles",
    [
        "Frage,Antwort,Richtige Antwort",
        "Question,Réponse,Réponse correcte",
        "Pregunta,Respuesta,Respuesta correcta",
        "Pytanie,Odpowiedź,Poprawna odpowiedź",
    ],
)
def test_moodles_responses_are_read_or_their_language_is_named_as_the_cause(saved, titles):
    header = [f"{title} {n}" for n in (1, 2, 3) for title in titles.split(",")]
    rows = [["Un?", a, "eins", "Deux?", "zwei", "zwei", "Trois?", a, "drei"] for a in ("eins", "x")]
    sheet = saved([header, *rows])
    if titles.startswith("Pytanie"):
        with pytest.raises(PracticumError, match="understood only in English, German"):
            analyze_answers(sheet, key="eins,zwei,drei")
    else:
        assert percents(analyze_answers(sheet)) == [50, 100, 0]


@pytest.mark.parametrize(
    "sheet",
    [
        "Czas,Kto?,Kto? [Wynik],Kto? [Opinia],Co?,Co? [Wynik],Co? [Opinia]\n"
        "1,a,2.00 / 2,,b,0.00 / 2,\n2,c,0.00 / 2,,d,0.00 / 2,",
        "Name,Q1,Confidence - Q1,Q2,Confidence - Q2\nKEY,A,,B,\nAda,A,5,A,1\nBo,B,5,A,2",
        "Id,Wie?,Punten - Wie?,Wat?,Punten - Wat?\n1,a,2,b,0\n2,c,0,d,0",
        "Nombre,Versión,P1,P2,P3\nClave,A,A,B,-\nClave,B,C,D,-\nAda,A,A,A,\nBo,B,A,A,",
        # ZipGrade's full format has a column for every row of its sheet, used or not.
        "FirstName,KeyVersion,Stu1,Key1,EarnedPt1,PossPt1,Stu2,Key2,EarnedPt2,PossPt2,"
        "Stu3,Key3,EarnedPt3,PossPt3\nAda,A,A,A,1,1,C,B,0,2,,,0,0\nBo,A,B,A,0,1,A,B,0,2,,,0,0",
    ],
)
def test_other_exports(saved, sheet):
    assert percents(analyze_answers(saved(sheet))) == [50, 0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.csv", "Pregunta;Opción A;Opción B;Respuesta correcta\n¿Pez?;Vaca;Atún;B"),
        ("q.txt", "Frage 1\nFisch?\na) Kuh\nb) Aal\nAntwort: b"),
        ("q.txt", "1. Poisson ?\na) Vache\nb) Thon\nRéponse\xa0: B"),
        ("q.txt", "Fish?\na. Cow\nb. Cod\nSolution : b"),
        ("q.txt", "1. Fish?\na. Cow\nb. Cod\n" + " " * 20 + "ANS: b"),
        ("q.md", "# Prova\n1. Peixe?\na) Vaca\nb) Atum\n\n## Gabarito\n1. B"),
    ],
)
def test_questions_with_labels_in_other_words(saved, name, text):
    quiz = read_quiz(saved(text, name))
    assert [(len(question.options), question.key) for question in quiz.questions] == [(2, "B")]
    assert quiz.title == ("Prova" if name == "q.md" else "q")
