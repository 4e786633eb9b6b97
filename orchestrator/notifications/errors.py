class BadUrl(Exception):
    """The message never quotes the URL, which is a secret."""


class NotDelivered(Exception):
    """The message quotes neither the URL nor the receiver's answer, which may repeat it."""

    @classmethod
    def with_status(cls, status: int) -> "NotDelivered":
        note = " Hearth follows no redirect." if 300 <= status < 400 else ""
        return cls(f"It answered HTTP {status}.{note}")

    @classmethod
    def unreachable(cls) -> "NotDelivered":
        return cls("The connection failed or timed out.")
