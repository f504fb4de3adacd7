import errno
import ipaddress
import socket

from practicum.support.errors import PracticumError


def listen(host: str = "127.0.0.1", port: int = 0, *, any_host: bool = False) -> socket.socket:
    """A listening socket. Clients can connect at once, and are served when a server takes it."""
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise PracticumError(f"'{host}' is not an IP address.", "Use --host 127.0.0.1.") from None
    if not (address.is_loopback or any_host):
        raise PracticumError(
            f"{host} can be reached from other machines, and this service has no login.",
            "Use --host 127.0.0.1 (only `sim serve` takes --allow-non-loopback).",
        )
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        return socket.create_server((str(address), port), family=family, backlog=4096)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            fix = "Choose another with --port, or --port 0 for any free one."
            raise PracticumError(f"Port {port} is already in use.", fix) from None
        message = f"Cannot listen on {host}, port {port}: {error.strerror}."
        raise PracticumError(message, "Check --host and --port.") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
