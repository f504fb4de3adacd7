"""The headings and labels of quizzes and answer sheets, in some languages besides English."""

import re
import unicodedata

LANGUAGES = "English, German, French, Spanish, Portuguese, Italian or Dutch"

#: Each is spelt as `plain_name` leaves it. Words that are also English are left out.
_WORDS = {
    "question": "frage, aufgabe, pregunta, questão, pergunta, domanda, vraag",
    "answer": "antwort, réponse, respuesta, resposta, risposta, antwoord",
    "right answer": "richtige antwort, korrekte antwort, bonne réponse, réponse correcte, "
    "réponse juste, respuesta correcta, resposta correta, resposta correcta, resposta certa, "
    "risposta corretta, risposta esatta, juiste antwoord, juist antwoord, goede antwoord",
    "key": "lösung, lösungen, lösungsschlüssel, corrigé, clave, solución, soluciones, gabarito, "
    "soluzione, soluzioni, oplossing, antwoordsleutel",
    "option": "opción, opção, alternativa, opzione, optie, choix",
    "points": "punkte, puntos, pontos, punti, punten",
    "total": "gesamtpunktzahl, gesamtpunkte, punktzahl, puntuación, pontuação, punteggio, totaal",
    "version": "versión, versão, versione, versie, variante, fassung, sujet, modelo",
    "name": "vorname, nachname, nom, prénom, nom de famille, nombre, apellido, apellidos, nome, "
    "sobrenome, apelido, cognome, naam, voornaam, achternaam",
    "id": "id nummer, matrikelnummer, numéro d identification, número de id, "
    "número de identificação, codice identificativo, matricola, studentnummer",
    "class": "klasse, classe, clase, turma, klas, abschnitt, sección, seção, sezione",
    "attempt": "versuch, tentative, intento, tentativa, tentativo, poging",
    "state": "état, statut, estado, stato",
    "in progress": "in bearbeitung, en cours, en curso, em progresso, in corso, bezig",
    "average": "durchschnitt, mittelwert, gesamtdurchschnitt, gruppendurchschnitt, moyenne, "
    "moyenne globale, moyenne du groupe, promedio, promedio general, promedio del grupo, "
    "média geral, media generale, gemiddelde, algemeen gemiddelde",
}
_LABELLED = re.compile(r"(.*?)( \d+| [a-k])?")


def _without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


_ENGLISH = {
    spelling: english
    for english, words in _WORDS.items()
    for word in words.split(", ")
    for spelling in (word, _without_accents(word))
}


def in_english(name: str) -> str:
    """`answer 1` for `antwort 1`. A name that is not known stays as it is."""
    found = _LABELLED.fullmatch(name)
    return _ENGLISH[found[1]] + (found[2] or "") if found and found[1] in _ENGLISH else name


def translations(*english: str) -> str:
    """A regular expression for these words in the other languages."""
    return "|".join(word for word, meaning in _ENGLISH.items() if meaning in english)
