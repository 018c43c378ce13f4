"""What every runtime needs: ownership, fork and exit, callbacks, locks and files."""
