"""The errors that users meet. Each message names the cause and, where there is one, the way out."""


class VeluforgeError(Exception):
    """Base of every error that the commands report without a traceback."""

    exit_status = 2


class InputError(VeluforgeError, ValueError):
    """A bad argument, option or file."""


class SpecError(InputError):
    """A spec or expression that cannot be read, or that does not describe a usable prime."""


class InvalidKeyError(InputError):
    """A public or private key that the scheme does not allow."""

    exit_status = 1


class ToolError(VeluforgeError):
    """An external program is missing, failed or ran out of time."""


class CheckError(VeluforgeError):
    """A self-test, proof or other check of a library failed."""

    exit_status = 1
