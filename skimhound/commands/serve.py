"""`skimhound serve`: the local server of the results page and the browser extension."""

import threading
from pathlib import Path

import click
from click.core import ParameterSource

from classifier.errors import InputError, SkimhoundError
from skimhound.commands.options import db_option
from skimhound.terminal import say
from storage.locations import has_password, is_url, without_password

DEFAULT_PORT = 8731
_TAUGHT = "taught"
_SECONDS_TO_START_A_BROWSER = 10


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    default=DEFAULT_PORT,
    help=f"The port on 127.0.0.1; 0 takes any free one. Default: {DEFAULT_PORT}.",
)
@db_option
@click.option(
    "--model",
    "model_source",
    metavar="FILE",
    default=_TAUGHT,
    help="A model made by `train`, which cannot be taught. Default: the built-in model with your lessons.",
)
@click.option("--token", metavar="TOKEN", help="Use this token, and not the one in your data folder.")
@click.option(
    "--open", "opens", is_flag=True, help="Open the results page, also of a server that is running."
)
@click.option("--install", is_flag=True, help="Start the server at every login, with these options.")
@click.option("--uninstall", is_flag=True, help="No longer start it at login. Your data stays.")
def serve(
    port: int, db: str, model_source: str, token: str | None, opens: bool, install: bool, uninstall: bool
) -> None:
    """Show the results page and answer the browser extension, on this machine only.

    Without --db, and with no store in the current folder, it uses one in your data folder.
    """
    if opens and (install or uninstall):
        raise InputError("--open does not go with --install or --uninstall.")
    if install and uninstall:
        raise InputError("Give --install or --uninstall, not both.")
    if uninstall:
        _uninstall()
    elif install:
        _install(port, _store_to_serve(db), model_source, token)
    elif not (opens and _open_running_server(port, db)):
        _serve(port, db, model_source, token, opens)


def _open_running_server(port: int, db: str) -> bool:
    from extension.server.pairing.client import ask_running_server
    from extension.server.pairing.keys import results_link

    if (running := ask_running_server(port)) is None:
        return False
    key, stores = running
    wanted = _store_to_serve(db)
    is_chosen = _is_given("db") or wanted == str(Path(db).absolute())
    if is_chosen and _place_of(wanted) not in map(_place_of, stores):
        raise SkimhoundError(
            f"The server on port {port} shows another store, {stores[-1]}. Stop it, or give another --port."
        )
    link = results_link(port, key)
    say(f"Skimhound is running already. This link opens its results page once: {link}")
    _open_in_browser(link).join(_SECONDS_TO_START_A_BROWSER)
    return True


def _place_of(db: str) -> str:
    return without_password(db) if is_url(db) else str(Path(db).expanduser().resolve())


def _open_in_browser(link: str) -> threading.Thread:
    """In a thread, as the call may last until the browser is closed."""
    import webbrowser

    def work() -> None:
        if not webbrowser.open(link):
            say("No browser could be started. Open the link yourself.")

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def _serve(port: int, db: str, model_source: str, token: str | None, opens: bool) -> None:
    from extension.server.app import HOST, listen, make_app, run
    from extension.server.pairing.browser_folder import (
        browser_folder,
        firefox_folder,
        prepare_browser_folders,
    )
    from extension.server.pairing.keys import KEYS, results_link
    from extension.server.pairing.tokens import checked_token, kept_token, token_path
    from storage.personal.models import open_model
    from storage.store import open_store

    if token is not None:
        checked_token(token)
    # The port comes first, so that a second server changes nothing under the one that runs.
    with listen(port) as listener:
        port = listener.getsockname()[1]
        model = open_model(model_source)
        with open_store(_store_to_serve(db), create=True) as store:
            try:
                secret = token or kept_token()
                prepare_browser_folders(port, secret)
            except OSError as error:
                raise SkimhoundError(f"Cannot use {error.filename}: {error.strerror}.") from error
            in_folder = str(Path(db).absolute())
            is_awaited = not _is_given("db") and _place_of(in_folder) != _place_of(store.db)
            app = make_app(model, model_source, store, secret, say, in_folder if is_awaited else None)
            say(f"Skimhound is listening on http://{HOST}:{port}")
            say(f"  Results:    {results_link(port, app[KEYS].of_this_run)}")
            say(f"  Model:      {model.name} ({len(model.categories)} categories)")
            say(f"  Store:      {store.location}")
            say(f"  Token:      {'as given by --token' if token else f'in {token_path()}'}")
            say(f"  Extension:  {browser_folder()}")
            say(f"  In Firefox: {firefox_folder()}")
            _say_how_to_load()
            if opens:
                _open_in_browser(results_link(port, app[KEYS].for_one_use()))
            run(app, listener)


def _install(port: int, db: str, model_source: str, token: str | None) -> None:
    from extension.server.autostart import install
    from extension.server.pairing.browser_folder import browser_folder
    from storage.personal.models import BUILT_IN, open_model
    from storage.store import open_store

    if token is not None:
        raise InputError("--install keeps no token in its file, so it cannot take --token.")
    if port == 0:
        raise InputError("--install needs a fixed port, or the extension could not find the server again.")
    if has_password(db):
        raise InputError(
            "--install keeps no password in its file. Take it out of the URL, and use ~/.pgpass."
        )
    # A mistake must show now, and not unseen at the next login.
    open_model(model_source)
    open_store(db, create=True).close()
    options = ["--port", str(port), "--db", db if is_url(db) else str(Path(db).expanduser().absolute())]
    if model_source != _TAUGHT:
        model_file = str(Path(model_source).expanduser().absolute())
        options += ["--model", BUILT_IN if model_source == BUILT_IN else model_file]
    path, is_started = install(options)
    say(f"The server will start at every login, on port {port}.")
    say(f"  Login item: {path}")
    say(f"  Store:      {options[3]}")
    say(f"  Extension:  {browser_folder()}")
    say("It is starting now too." if is_started else "Until the next login, run `skimhound serve` yourself.")
    say("To undo this: skimhound serve --uninstall")


def _uninstall() -> None:
    from extension.server.autostart import uninstall

    removed = uninstall()
    for path in removed:
        say(f"Removed {path}")
    say("The server no longer starts at login." if removed else "The server was not set to start at login.")


def _store_to_serve(db: str) -> str:
    from storage.personal import user_folder

    if _is_given("db"):
        return db
    return str(Path(db).absolute() if Path(db).exists() else user_folder() / db)


def _is_given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is not ParameterSource.DEFAULT


def _say_how_to_load() -> None:
    say()
    say("Open the link above to see your crawls. To use the extension, load it once. It is already paired.")
    say('  Chrome, Edge:  chrome://extensions > "Developer mode" > "Load unpacked" > its folder')
    say('  Firefox:       about:debugging > "This Firefox" > "Load Temporary Add-on" > its manifest.json')
    say("Then click its button on any page. Ctrl-C stops the server.")
