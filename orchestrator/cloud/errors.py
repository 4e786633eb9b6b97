"""What can go wrong in a cloud call, sorted by what the caller should do about it."""


class CloudError(Exception):
    """The cloud said no, and would say so again."""

    def __init__(self, message: str, *, status: int | None = None, may_have_acted: bool = False):
        super().__init__(message)
        self.status = status
        self.may_have_acted = may_have_acted


class NotFound(CloudError):
    pass


class Conflict(CloudError):
    pass


class TemporaryError(CloudError):
    """Worth trying again: throttled, unreachable, timed out or broken for now."""


class NotYet(TemporaryError):
    """Nothing is broken, but another object must become idle or let go first."""


def error_for(status: int, message: str, *, writing: bool) -> CloudError:
    if status == 429 or status >= 500:
        return TemporaryError(message, status=status, may_have_acted=writing and status != 429)
    return {404: NotFound, 409: Conflict}.get(status, CloudError)(message, status=status)
