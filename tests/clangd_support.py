"""Asks clangd what an editor would show, over the Language Server Protocol."""

import json
import subprocess

ERROR = 1  # A severity.


class Clangd:
    def __init__(self, program, root):
        self.process = subprocess.Popen(
            [program, "--background-index=false", "--pch-storage=memory", "--log=error"],
            cwd=root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.send("initialize", {"rootUri": root.as_uri(), "capabilities": {}}, id=0)
        self.send("initialized", {})
        self.version = 0

    def close(self):
        self.process.kill()
        self.process.communicate()

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self):
        length = int(self.process.stdout.readline().split(b":")[1])
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def complaints(self, file, text):
        """The line, severity and words of all that is shown for `text`, typed into `file`."""
        self.version += 1
        document = {"uri": file.as_uri(), "languageId": "c", "version": self.version, "text": text}
        self.send("textDocument/didOpen", {"textDocument": document})
        found = []
        while True:
            answer = self.receive().get("params", {})
            if "diagnostics" not in answer:
                continue
            if answer.get("version") == self.version or answer["uri"].endswith("/.clangd"):
                found += answer["diagnostics"]
            if answer.get("version") == self.version:
                break
        self.send("textDocument/didClose", {"textDocument": {"uri": file.as_uri()}})
        return [
            (each["range"]["start"]["line"] + 1, each["severity"], each["message"])
            for each in found
        ]
