"""The `devmem` command. Its arguments and its output are public; these modules are not."""

__all__: list[str] = []
