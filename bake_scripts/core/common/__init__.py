"""What every other room uses: errors, progress, options, safe files and array helpers."""
