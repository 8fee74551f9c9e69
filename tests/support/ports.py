"""Loopback ports that no other test can be given by chance."""

import atexit
import socket


def reserved_port():
    """It refuses connections until a server takes it by number.

    A connection that stays open keeps the system from handing it to anyone who asks for a free port.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener:
        caller = socket.socket()
        caller.connect(listener.getsockname())
        for end in (caller, listener.accept()[0]):
            atexit.register(end.close)
        return listener.getsockname()[1]
