"""Text that is given to C."""

from devmem.errors import DataTypeError


def c_string(text: object, what: str, refusal: type[Exception]) -> bytes:
    """Encodes `text` for a C function. A NUL, at which C would stop, raises `refusal`."""
    if not isinstance(text, str):
        raise DataTypeError(f"{what} must be a str, not {type(text).__name__}")
    if "\0" in text:
        raise refusal(f"{what} cannot contain a NUL character: {text!r}")
    return text.encode(errors="surrogateescape")
