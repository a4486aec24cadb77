"""From job files, folders and patterns to a list of assets."""
