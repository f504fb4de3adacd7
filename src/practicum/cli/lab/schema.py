import click


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of the lab format, for your editor."""
    from practicum.authoring.schema import schema_text

    click.echo(schema_text(), nl=False)
