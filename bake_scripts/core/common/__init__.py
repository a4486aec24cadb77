"""What every other package uses: errors, progress, options, safe files and array helpers."""
