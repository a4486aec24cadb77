"""Unity's asset files, and where they go in a project."""
