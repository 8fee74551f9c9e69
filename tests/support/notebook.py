"""A real Jupyter kernel."""

import os
import sys

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager


class Cell:
    def __init__(self):
        self.stdout = self.stderr = ""
        self.value = self.error = None


class Kernel:
    def __init__(self, folder, python=sys.executable, environment=os.environ):
        command = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]

        class Specs(KernelSpecManager):
            def get_kernel_spec(self, _name):
                return KernelSpec(argv=command, language="python")

        self._manager = KernelManager(kernel_spec_manager=Specs())
        self._manager.start_kernel(cwd=folder, env={**environment, "IPYTHONDIR": str(folder / ".ipython")})
        self._client = self._manager.blocking_client()

    def __enter__(self):
        self._client.start_channels()
        self._client.wait_for_ready(120)
        return self

    def __exit__(self, *_):
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)

    def interrupt(self):
        self._manager.interrupt_kernel()

    def run(self, code, on_stderr=lambda _: None):
        cell = Cell()

        def take(message):
            kind, content = message["msg_type"], message["content"]
            if kind == "stream":
                setattr(cell, content["name"], getattr(cell, content["name"]) + content["text"])
                if content["name"] == "stderr":
                    on_stderr(content["text"])
            elif kind == "execute_result":
                cell.value = content["data"]["text/plain"]
            elif kind == "error":
                cell.error = f"{content['ename']}: {content['evalue']}"

        self._client.execute_interactive(code, output_hook=take, timeout=180, stop_on_error=False)
        return cell
