"""Each LMS's gradebook, with its rules for exporting, importing and taking feedback back.

The rules are those of Canvas's and Moodle's source, and of Blackboard's and Brightspace's manuals.
"""

import copy
import csv
import io
import re

from classroom import cohort

#: By the id that each LMS's gradebook uses. The number is Canvas's, Moodle's and Brightspace's.
PEOPLE = {101: "Ann Lee", 102: "Zoë O'Neil", 103: "Cy Roy", 104: "Di Sen", 105: "Ed Tam"}
LAB, OTHER = "Lab 3", "Essay"


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def rows_of(data, **dialect):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), **dialect))


def login(number):
    return PEOPLE[number].split()[1].lower().replace("'", "")


def shown(mark, blank=""):
    return blank if mark is None else mark if isinstance(mark, str) else f"{mark:.2f}"


class Lms:
    def __init__(self):
        self.points = {LAB: 12, OTHER: 20}
        self.marks = {(number, column): None for number in PEOPLE for column in self.points}

    def state(self):
        return copy.deepcopy((self.points, self.marks))

    def type_in(self, number, column, mark):
        self.marks[number, column] = mark


class Canvas(Lms):
    IDS = (("Lab 3 (8)", LAB), ("Essay (9)", OTHER))

    def file_name(self, number, file, late=False):
        return cohort.canvas(number, PEOPLE[number], file, late)

    def export(self):
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *dict(self.IDS)]
        rows = [[*header, "Current Score"], ["    Points Possible", *[""] * 4]]
        rows[1] += [*map(shown, self.points.values()), "(read only)"]
        for number, name in PEOPLE.items():
            marks = [shown(self.marks[number, column]) for column in self.points]
            rows.append([name, number, f"00{number}", login(number), "A", *marks, "0"])
        return table(rows).encode("utf-8-sig")

    def upload(self, data):
        """Every cell that differs from what Canvas holds now is a change, an empty one too."""
        header, *rows = rows_of(data)
        assert len(header) > 3
        assert header[:2] == ["Student", "ID"]
        first = header.index("Section") + 1
        assert header[2 : first - 1] in ([], ["SIS Login ID"], ["SIS User ID", "SIS Login ID"])
        for row in rows:
            for title, cell in zip(header[first:], row[first:], strict=True):
                if title == "Current Score":
                    continue
                column = dict(self.IDS)[title]
                if "Points Possible" in row[0]:
                    self.points[column] = float(cell)
                else:
                    self.marks[int(row[1]), column] = cell if cell == "EX" else cell and float(cell)

    def recipient(self, name):
        pieces = name.rpartition("/")[2].split("_")
        user, file = [int(piece) for piece in pieces if piece.isdigit()][:2]
        assert not pieces[-1].startswith("link")
        assert file // 10 == 9000 + user, "the file must be that student's own"
        return user


class Blackboard(Lms):
    def file_name(self, number, file, late=False):
        time = "2026-03-05-09-00-00" if late else "2026-03-02-09-00-00"
        return cohort.blackboard(login(number), PEOPLE[number], file, time)[0]

    def export(self):
        titles = [f"{c} [Total Pts: {p} Score] |{len(c)}{p}" for c, p in self.points.items()]
        self.ids = {
            title.partition("|")[2]: c for title, c in zip(titles, self.points, strict=True)
        }
        rows = [["Last Name", "First Name", "Username", "Last Access", *titles]]
        for number, name in PEOPLE.items():
            marks = [shown(self.marks[number, c], "Needs Grading") for c in self.points]
            rows.append([*name.split()[::-1], login(number), "2026-03-01", *marks])
        return table(rows, delimiter="\t", quoting=csv.QUOTE_ALL).encode("utf-16")

    def upload(self, data):
        """A file named .csv is read with commas. A column with no id would be created anew."""
        header, *rows = rows_of(data)
        users = {login(number): number for number in PEOPLE}
        for row in (dict(zip(header, row, strict=True)) for row in rows):
            number = users[row.pop("Username")]
            for title in row.keys() - {"Last Name", "First Name", "Last Access"}:
                if row[title] not in ("", "Needs Grading"):
                    self.marks[number, self.ids[title.partition("|")[2]]] = float(row[title])


class Moodle(Lms):
    """A worksheet is of one assignment. The other column stands for its comments."""

    def __init__(self, groups=None):
        super().__init__()
        self.groups, self.clock, self.modified = groups or {}, 100, dict.fromkeys(PEOPLE, 0)
        self.late = {}

    def type_in(self, number, column, mark):
        self.clock += 100
        self.marks[number, column], self.modified[number] = mark, self.clock

    def file_name(self, number, file, late=False):
        self.late[number] = " - 2 days 3 hours late" * late
        return cohort.moodle(number, PEOPLE[number].replace("'", ""), file)

    def export(self):
        rows = [["Identifier", "Full name", "Email address", "Status", "Group", "Grade"]]
        rows[0] += ["Maximum Grade", "Last modified (submission)", "Last modified (grade)"]
        rows[0].append("Feedback comments")
        for n, name in PEOPLE.items():
            status = f"Submitted for grading{self.late.get(n, '')}"
            rows.append([f"Participant {n}", name, f"{login(n)}@example.org", status])
            rows[-1] += [self.groups.get(n), shown(self.marks[n, LAB]), "12.00", "-"]
            rows[-1] += [
                f"t{self.modified[n]}",
                re.sub("<.*?>", "", str(self.marks[n, OTHER] or "")),
            ]
        rows = rows if self.groups else [row[:4] + row[5:] for row in rows]
        return table(rows).encode()

    def upload(self, data):
        header, *rows = rows_of(data)
        for row in (dict(zip(header, row, strict=True)) for row in rows):
            number = int(row["Identifier"].removeprefix("Participant "))
            if self.modified[number] > int(row["Last modified (grade)"][1:]) + 60:
                continue
            if row["Grade"] and 0 <= float(row["Grade"]) <= self.points[LAB]:
                self.type_in(number, LAB, float(row["Grade"]))
            if "Feedback comments" in row:
                self.marks[number, OTHER] = row["Feedback comments"] or None

    def recipient(self, name):
        _, number, *plugin = name.partition("/")[0].split("_", 4)
        assert plugin[:2] == ["assignsubmission", "file"]
        return int(number)


class Brightspace(Lms):
    def file_name(self, number, file, late=False):
        time = "Mar 5, 2026 900 AM" if late else "Mar 2, 2026 1130 PM"
        return f"{7000 + number}-55 - {PEOPLE[number]} - {time}/{file}"

    def export(self):
        titles = [
            f"{c} Points Grade <Numeric MaxPoints:{p} Weight:5>" for c, p in self.points.items()
        ]
        rows = [["OrgDefinedId", "Username", "Last Name", "First Name", *titles]]
        rows[0].append("End-of-Line Indicator")
        for number, name in PEOPLE.items():
            marks = [shown(self.marks[number, column]) for column in self.points]
            rows.append([f"#00{number}", f"#{login(number)}", *name.split()[::-1], *marks, "#"])
        return table(rows).encode()

    def upload(self, data):
        header, *rows = rows_of(data)
        assert header[:2] + header[-1:] == ["OrgDefinedId", "Username", "End-of-Line Indicator"]
        for row in rows:
            assert row[-1] == "#"
            number = {f"#00{n}": n for n in PEOPLE}[row[0]]
            for title, cell in zip(header[2:-1], row[2:-1], strict=True):
                column = title.removesuffix(" Points Grade")
                self.marks[number, column] = min(float(cell), self.points[column]) if cell else None

    def recipient(self, name):
        folder = name.partition("/")[0] + "/"
        return next(
            n for n in PEOPLE if folder in (self.file_name(n, ""), self.file_name(n, "", True))
        )
