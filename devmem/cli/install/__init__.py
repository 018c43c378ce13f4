"""`devmem install` and `devmem uninstall`."""
