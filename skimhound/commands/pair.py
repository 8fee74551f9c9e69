"""`skimhound pair`: lets an extension use the running server."""

import click

from classifier.errors import SkimhoundError
from skimhound.terminal import printable, say


@click.command()
@click.argument("code", required=False)
def pair(code: str | None) -> None:
    """Approve a browser extension that asks to pair.

    Give the CODE that its popup shows, or be asked about each request that is waiting.
    """
    from extension.server.pairing.client import answer_pairing, waiting_pairings

    if code is not None:
        answer_pairing("".join(code.replace("-", " ").split()), approve=True)
        say("Paired.")
        return
    waiting = waiting_pairings()
    if not waiting:
        raise SkimhoundError("No extension is waiting. Ask to pair in its popup first.")
    for pairing in waiting:
        say(f"An extension asks to pair: {pairing['origin']}")
        approve = click.confirm(printable(f"Does its popup show the code {pairing['code']}?"), err=True)
        answer_pairing(pairing["code"], approve=approve)
        say("Paired." if approve else "Refused.")
