"""`skimhound serve`: the local server that answers the browser extension."""

from pathlib import Path

import click
from click.core import ParameterSource

from classifier.errors import SkimhoundError
from skimhound.commands.options import db_option, model_option
from skimhound.terminal import say

DEFAULT_PORT = 8731


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    default=DEFAULT_PORT,
    help=f"The port on 127.0.0.1; 0 takes any free one. Default: {DEFAULT_PORT}.",
)
@db_option
@model_option
@click.option("--token", metavar="TOKEN", help="Use this token, and not the one in your data folder.")
def serve(port: int, db: str, model_path: str | None, token: str | None) -> None:
    """Answer the browser extension, on this machine only.

    Without --db, and with no store in the current folder, it uses one in your data folder.
    """
    from classifier.model_file import load_model
    from extension.server.app import HOST, listen, make_app, run
    from extension.server.browser_folder import prepare_browser_folder
    from extension.server.tokens import checked_token, kept_token, token_path
    from storage.store import open_store

    if token is not None:
        checked_token(token)
    # The port comes first, so that a second server changes nothing under the one that runs.
    with listen(port) as listener:
        port = listener.getsockname()[1]
        model = load_model(model_path)
        with open_store(_store_to_serve(db), create=True) as store:
            try:
                secret = token or kept_token()
                folder = prepare_browser_folder(port, secret)
            except OSError as error:
                raise SkimhoundError(f"Cannot use {error.filename}: {error.strerror}.") from error
            app = make_app(model, store, secret)
            say(f"Skimhound is listening on http://{HOST}:{port}")
            say(f"  Model:      {model.name} ({len(model.categories)} categories)")
            say(f"  Store:      {store.location}")
            say(f"  Token:      {'as given by --token' if token else f'in {token_path()}'}")
            say(f"  Extension:  {folder}")
            _say_how_to_load()
            run(app, listener)


def _store_to_serve(db: str) -> str:
    from storage.user_folder import user_folder

    if click.get_current_context().get_parameter_source("db") is not ParameterSource.DEFAULT:
        return db
    return str(Path(db).absolute() if Path(db).exists() else user_folder() / db)


def _say_how_to_load() -> None:
    say()
    say("Load the extension once. It is already paired with this server.")
    say('  Chrome, Edge:  chrome://extensions > "Developer mode" > "Load unpacked" > that folder')
    say('  Firefox:       about:debugging > "This Firefox" > "Load Temporary Add-on" > its manifest.json')
    say("Then click its button on any page. Ctrl-C stops the server.")
