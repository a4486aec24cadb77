"""The toolkit behind the panel and the command. It has no user interface."""
