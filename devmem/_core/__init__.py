"""What every runtime needs: ownership, fork and exit, finding libraries, and wording errors."""
