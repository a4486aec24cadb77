"""The report of a batch as one HTML file that loads nothing and runs nothing."""

import base64
import os
import time
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...core.common.wording import counted, describe_counts, describe_map, describe_seconds
from ..receipt import THUMBNAIL_FILE

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page(summary: dict[str, Any]) -> Iterator[str]:
    """Piece by piece, so that only one thumbnail is in memory."""
    counts = describe_counts(summary["counts"]) or "Nothing baked"
    when = f"{time.strftime('%Y-%m-%d %H:%M')}, in {describe_seconds(summary['seconds'])}"
    yield f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{counts} - Directional AO</title>
<style>{Path(__file__).with_suffix(".css").read_text()}</style>
<header><h1>{counts}</h1><p class="faint">Directional AO {summary["version"]}, {when}</p></header>
"""
    yield from map(_article, summary["assets"])
    yield "</html>\n"


def _article(asset: dict[str, Any]) -> str:
    lines = [
        *_paragraphs("faint", [asset["source"]]),
        *_paragraphs("error", [asset["error"]]),
        *_paragraphs("warning", asset["warnings"]),
        *_paragraphs("note", asset["notes"]),
    ]
    aside = [
        *_paragraphs("status", [asset["status"]]),
        *_paragraphs("time", [describe_seconds(asset["seconds"])]),
        *_paragraphs("faint", [asset["device"]]),
    ]
    return f"""<article class="{asset["status"].replace(" ", "-")}">
<figure>{"✕" if asset["error"] else _thumbnail(Path(asset["folder"]) / THUMBNAIL_FILE)}</figure>
<div><h2>{escape(Path(asset["source"]).name)}</h2>{"".join(lines)}{_files(asset)}</div>
<aside>{"".join(aside)}</aside>
</article>
"""


def _paragraphs(kind: str, texts: list[str]) -> list[str]:
    return [f'<p class="{kind}">{escape(text)}</p>' for text in texts if text]


def _thumbnail(path: Path) -> str:
    if not path.is_file():
        return "no picture"
    data = base64.b64encode(path.read_bytes()).decode()
    return f'<img alt="The baked result" src="data:image/png;base64,{data}">'


def _files(asset: dict[str, Any]) -> str:
    folder = Path(asset["folder"]).name
    remarks = {baked["path"]: describe_map(baked) for baked in asset["maps"]}
    rows = [
        f'<p><a href="./{quote(os.fsencode(f"{folder}/{name}"))}">{escape(name)}</a> '
        f'<span class="faint">{escape(remarks.get(name, ""))}</span></p>'
        for name in asset["files"]
    ]
    title = f"{counted(len(rows), 'file')} in {escape(folder)}"
    return f"<details><summary>{title}</summary>{''.join(rows)}</details>" if rows else ""
