"""The base of the tests' own servers."""

from http.server import ThreadingHTTPServer
from socketserver import TCPServer


class LoopbackServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)

    def server_bind(self):
        """Without looking up the host's name, which can take half a minute on macOS."""
        TCPServer.server_bind(self)
        self.server_name, self.server_port = self.server_address
