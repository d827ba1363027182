"""`genredesk encoder`: the optional pretrained audio encoder."""

from pathlib import Path

import click


@click.group("encoder", invoke_without_command=True)
@click.pass_context
def encoder_command(ctx: click.Context) -> None:
    """Install the optional audio encoder, or see if it is installed."""
    from genredesk.features.sound import encoder_install as files
    from genredesk.paths import display_path

    if ctx.invoked_subcommand is not None:
        return
    if files.encoder_installed():
        click.echo(f"The encoder is installed: {display_path(files.encoder_path())}")
    else:
        click.echo(f"No encoder is installed. It is published at {files.REPOSITORY_URL}")
        click.echo(f"Get it with `{files.DOWNLOAD_COMMAND}`,")
        click.echo(f"and run `genredesk encoder add {files.WHEEL_NAME}`.")


@encoder_command.command("add")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
def add_command(path: Path) -> None:
    """Install the encoder from PATH: the musicnn 0.1.0 wheel, or its unpacked folder."""
    from genredesk.features.sound.encoder_install import install_encoder

    install_encoder(path)
    click.echo("The encoder is installed. The next scan analyses your recordings again with it.")
