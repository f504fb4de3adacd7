from pathlib import Path

import click


@click.command("verify")
@click.argument("lab")
@click.argument(
    "zips", metavar="ZIP...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Export the scores to this CSV."
)
def command(lab: str, zips: tuple[Path, ...], out: Path | None) -> None:
    """Check ZIPs that hold no source, and export their self-reported scores.

    Each ZIP may also be a folder of them, or an LMS's bulk download. Exits 1 if any disagrees with
    its own hashes or with LAB. Agreement is not proof: only `practicum grade` gives that.
    """
    from practicum.classroom.verify import verified_rows, verify
    from practicum.cli.class_output import load_lab
    from practicum.support.errors import PracticumError
    from practicum.support.tables import write_csv
    from practicum.support.terminal import printable

    if out and out.suffix.lower() != ".csv":
        raise PracticumError(f"{out} is not a CSV file's name.", "End it with .csv.")
    scenario, released = load_lab(lab)
    verified = list(verify(scenario, zips, released))
    for student, name, claim, problems in verified:
        score = "no score" if claim.earned is None else f"{claim.earned:.2f} / {claim.possible:.2f}"
        verdict = ("PROBLEM   ", "red") if problems else ("consistent", "green")
        line = " ".join(f"{name or student}: {score}, self-reported. {' '.join(problems)}".split())
        click.echo(f"{click.style(verdict[0], fg=verdict[1])}  {printable(line)}")
    click.echo(
        "\nA student can change a score and its hashes together, so none of this is proof. For "
        "marks to rely on, give the lab `submit: {source: true}` and use `practicum grade`."
    )
    if out:
        write_csv(out, verified_rows(scenario, verified))
        click.echo(f"Wrote {out}")
    raise SystemExit(1 if any(item.problems for item in verified) else 0)
