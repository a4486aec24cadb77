"""One module or folder for each engine. `pipeline.EXPORTERS` lists them."""
